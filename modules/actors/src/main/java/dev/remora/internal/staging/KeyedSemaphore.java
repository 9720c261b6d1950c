package dev.remora.internal.staging;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;

/** Lets some callers in at a time for each key, and the others in their order. */
@SuppressWarnings("UndefinedEquals") // Each turn equals only itself.
final class KeyedSemaphore {
  private static final class Line {

    final Set<CompletableFuture<Done>> waiting = new LinkedHashSet<>();

    int inside;
  }

  private final int places;
  private final int mostWaiting;
  private final Executor executor;
  private final Clock clock;
  private final Map<Long, Line> lines = new ConcurrentHashMap<>();

  KeyedSemaphore(int places, int mostWaiting, Executor executor, Clock clock) {
    this.clock = clock;
    this.places = places;
    this.mostWaiting = mostWaiting;
    this.executor = executor;
  }

  /** Whether anybody is inside. It takes no lock. */
  boolean isInUse(long key) {
    return !lines.isEmpty() && lines.containsKey(key);
  }

  /**
   * The caller must {@link #leave} if the stage completes. It fails at the deadline, or if the line
   * is full.
   */
  synchronized CompletableFuture<Done> enter(long key, long deadlineNanos) {
    Line line = lines.computeIfAbsent(key, _ -> new Line());
    if (line.inside < places) {
      line.inside++;
      return Stages.done();
    }
    if (line.waiting.size() >= mostWaiting) {
      return CompletableFuture.failedFuture(
          new TransportException(
              Fault.OVERLOADED,
              "remora.limits.backlog = %d operations are waiting for GPU memory to be staged; wait for some results first"
                  .formatted(mostWaiting)));
    }
    var turn = new CompletableFuture<Done>();
    line.waiting.add(turn);
    return turn.orTimeout(deadlineNanos - clock.nanoTime(), TimeUnit.NANOSECONDS)
        .exceptionallyCompose(
            _ -> {
              giveUp(line, turn);
              return CompletableFuture.failedFuture(
                  new TransportException(
                      Fault.TIMEOUT, "its time ran out behind others that were being staged"));
            });
  }

  synchronized void leave(long key) {
    Line line = requireNonNull(lines.get(key));
    var first = line.waiting.iterator();
    if (first.hasNext()) {
      CompletableFuture<Done> turn = first.next();
      first.remove();
      // On another thread, so that a long line is no deep recursion.
      executor.execute(
          () -> {
            if (!turn.complete(Done.done())) {
              leave(key);
            }
          });
    } else if (--line.inside == 0) {
      lines.remove(key);
    }
  }

  private synchronized void giveUp(Line line, CompletableFuture<Done> turn) {
    line.waiting.remove(turn);
  }
}
