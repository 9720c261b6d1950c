package dev.remora.internal.endpoint.faults;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.client.Catalog;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.client.Pump;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.History;
import dev.remora.internal.endpoint.replica.History.Operation;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Clients that put, get, list and remove a few names through any node, and keep a history of each
 * name.
 */
final class Workload implements AutoCloseable {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final int THREADS = 6;
  private static final Duration PAUSE = Duration.ofMillis(150);

  final Map<String, History> histories =
      NAMES.stream().collect(Collectors.toMap(it -> it, _ -> new History()));
  final AtomicLong answered = new AtomicLong();
  final AtomicLong refused = new AtomicLong();

  private final Map<Integer, Client> clients = new HashMap<>();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private final AtomicLong values = new AtomicLong();
  private volatile boolean running = true;

  Workload(Path key, long seed) {
    var configuration =
        Configuration.of(
            Map.of("remora.node.key", key.toString(), "remora.transport", "tcp"), null);
    Lab.NODES.forEach(
        it -> clients.put(it, Client.connect(configuration, List.of(Lab.address(it)), null)));
    for (int i = 0; i < THREADS; i++) {
      var random = new Random(seed + i);
      threads.add(
          CompletableFuture.runAsync(
              () -> work(random), action -> Thread.ofPlatform().daemon().start(action)));
    }
  }

  Catalog catalog(int node) {
    return new Catalog(clients.get(node));
  }

  long nextValue() {
    return values.incrementAndGet();
  }

  /** A value is its number, repeated. Every tenth has several pieces. */
  void put(int node, String name, long value, int copies) {
    try (Pump pump = Pump.toPut(clients.get(node), name, sizeOf(value), copies)) {
      pump.run(
          piece -> {
            piece
                .elements(ValueLayout.JAVA_LONG)
                .forEach(it -> it.set(ValueLayout.JAVA_LONG, 0, value));
            return piece.byteSize();
          },
          _ -> {});
    }
  }

  long get(int node, String name) {
    Set<Long> seen = new HashSet<>();
    try (Pump pump = Pump.toGet(clients.get(node), catalog(node), name)) {
      pump.run(
          piece -> {
            LongStream.of(piece.toArray(ValueLayout.JAVA_LONG)).distinct().forEach(seen::add);
            return piece.byteSize();
          },
          _ -> {});
      if (seen.size() != 1 || pump.size() != sizeOf(seen.iterator().next())) {
        throw new AssertionError(
            "'%s' has %d bytes of the values %s".formatted(name, pump.size(), seen));
      }
      return seen.iterator().next();
    }
  }

  /** Waits for the operations that are under way. */
  void stop() {
    running = false;
    threads.forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    running = false;
    clients.values().forEach(Client::close);
  }

  private static long sizeOf(long value) {
    return Long.BYTES * (value % 10 == 0 ? 500_000 + value : value);
  }

  /** An entry tells its value by its size. */
  private static long valueOf(Entry entry) {
    return entry.size() / Long.BYTES % 500_000;
  }

  private void work(Random random) {
    while (running) {
      operate(
          Lab.NODES.get(random.nextInt(Lab.NODES.size())),
          NAMES.get(random.nextInt(NAMES.size())),
          random.nextInt(10));
      LockSupport.parkNanos(random.nextLong(2 * PAUSE.toNanos()));
    }
  }

  private void operate(int node, String name, int kind) {
    Long wrote = kind < 5 ? null : Long.valueOf(kind < 9 ? nextValue() : History.NONE);
    long start = System.nanoTime();
    Long saw = null;
    try {
      if (kind < 4) {
        saw = get(node, name);
      } else if (kind < 5) {
        saw =
            catalog(node).list().stream()
                .filter(it -> it.name().equals(name))
                .mapToLong(Workload::valueOf)
                .findFirst()
                .orElse(History.NONE);
      } else if (kind < 9) {
        put(node, name, wrote, 2);
      } else {
        saw = valueOf(catalog(node).remove(name));
      }
    } catch (Problem problem) {
      if (problem.kind() == Problem.Kind.MISMATCH) {
        throw problem;
      }
      if (problem.kind() != Problem.Kind.UNKNOWN_NAME) {
        refused.incrementAndGet();
        if (wrote != null) {
          histories.get(name).add(new Operation(start, History.OPEN, null, wrote));
        }
        return;
      }
      saw = History.NONE;
    }
    answered.incrementAndGet();
    histories.get(name).add(new Operation(start, System.nanoTime(), saw, wrote));
  }
}
