package dev.remora.internal.endpoint.node;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.replica.Command;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.PeerMessage.Mood;
import dev.remora.internal.endpoint.replica.Replica;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what the {@link Placement} asks of this node, a few values at a time. It lives inside
 * the {@link RegistryActor}.
 */
final class Repairs {
  private static final Logger LOG = LoggerFactory.getLogger(Repairs.class);
  private static final int AT_ONCE = 16;
  private static final int RETRY_TICKS = 40;

  /** A node that leaves tries again sooner, and only so often. */
  private static final int LEAVING_RETRY_TICKS = 4;

  private static final int LEAVING_RETRIES = 5;

  private final Parts parts;
  private final Replica replica;
  private final Shelf shelf;
  private final Executor inside;

  /** Names to look at, names that are being repaired, and names that wait for another try. */
  private final SequencedSet<String> due = new LinkedHashSet<>();

  private final Set<String> running = new HashSet<>();
  private final Set<String> failed = new HashSet<>();
  private @Nullable Placement placement;
  private long ticks;
  private int retries;
  private boolean warned;

  Repairs(Parts parts, Replica replica, Shelf shelf, Executor inside) {
    this.parts = parts;
    this.replica = replica;
    this.shelf = shelf;
    this.inside = inside;
  }

  /** Whether every value has had the tries of a node that leaves. */
  boolean isIdle() {
    return due.isEmpty() && running.isEmpty() && (failed.isEmpty() || retries >= LEAVING_RETRIES);
  }

  boolean isRunning() {
    return !running.isEmpty();
  }

  void lookAt(Collection<String> names) {
    names.stream().filter(shelf.names()::contains).forEach(due::add);
  }

  void tick() {
    var now =
        new Placement(
            parts.self(),
            replica.mood() != Mood.STAYING,
            replica.stayers(),
            replica.watched().stream()
                .filter(it -> replica.silenceOf(it).compareTo(parts.settings().downAfter()) >= 0)
                .collect(Collectors.toSet()));
    if (!now.equals(placement)) {
      placement = now;
      warned = false;
      retries = 0;
      failed.clear();
      lookAt(shelf.names());
    } else if (++ticks % (now.leaving() ? LEAVING_RETRY_TICKS : RETRY_TICKS) == 0
        && !failed.isEmpty()
        && (!now.leaving() || (running.isEmpty() && retries < LEAVING_RETRIES))) {
      retries++;
      lookAt(failed);
      failed.clear();
    }
    advance();
  }

  private void advance() {
    while (!due.isEmpty()
        && running.size() < AT_ONCE
        && replica.isServing()
        && replica.mood() != Mood.DONE) {
      String name = due.removeFirst();
      if (!running.contains(name)) {
        replica
            .table()
            .find(name)
            .ifPresent(
                entry ->
                    requireNonNull(placement).changeFor(entry).ifPresent(it -> start(entry, it)));
      }
    }
  }

  private void start(Entry entry, Placement.Change change) {
    entry
        .holderOn(parts.self())
        .flatMap(it -> shelf.hold(entry.name(), it.copy()))
        .ifPresent(
            value -> {
              running.add(entry.name());
              var _ =
                  CompletableFuture.runAsync(() -> carryOut(entry, change, value), Parts.BLOCKING)
                      .whenCompleteAsync(
                          (_, thrown) -> {
                            value.release();
                            onEnd(entry.name(), thrown);
                          },
                          inside);
            });
  }

  private void carryOut(Entry entry, Placement.Change change, Value value) {
    try (var spread = new Spread(parts, entry.name(), value)) {
      List<Holder> made = spread.to(change.candidates(), change.copies());
      if (made.isEmpty() && change.copies() > 0) {
        throw spread.failures().getFirst();
      }
      parts
          .registry()
          .submit(spread.claim, new Command.Move(entry.name(), entry.value(), made, change.drop()))
          .join();
    }
  }

  private void onEnd(String name, @Nullable Throwable thrown) {
    running.remove(name);
    if (thrown == null) {
      lookAt(List.of(name));
    } else {
      failed.add(name);
      if (!warned) {
        warned = true;
        LOG.warn(
            "No copy of '{}' could be made: {}",
            Names.shown(name),
            Names.oneLine(RunFailure.describe(thrown)));
      }
    }
    advance();
  }
}
