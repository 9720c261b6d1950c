package dev.remora.remoting;

import dev.remora.Results;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Holds a deserializer in this JVM until the test closes this object. */
final class Gate implements AutoCloseable {
  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final Map<Long, Gate> ALL = new ConcurrentHashMap<>();

  private final long number = NUMBERS.incrementAndGet();
  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  Gate() {
    ALL.put(number, this);
  }

  static void pass(long number) {
    Gate gate = ALL.get(number);
    gate.reached.complete(null);
    Results.get(gate.opened);
  }

  TestMessage.Gated message(int size) {
    return new TestMessage.Gated(number, size);
  }

  void awaitReached() {
    Results.get(reached);
  }

  @Override
  public void close() {
    opened.complete(null);
  }
}
