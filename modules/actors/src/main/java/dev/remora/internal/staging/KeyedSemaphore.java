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
  private static final class Permits {

    final Set<CompletableFuture<Done>> waiting = new LinkedHashSet<>();

    int acquired;
  }

  private final int permitsPerKey;
  private final int maxWaiting;
  private final Executor executor;
  private final Clock clock;
  private final Map<Long, Permits> byKey = new ConcurrentHashMap<>();

  KeyedSemaphore(int permitsPerKey, int maxWaiting, Executor executor, Clock clock) {
    this.clock = clock;
    this.permitsPerKey = permitsPerKey;
    this.maxWaiting = maxWaiting;
    this.executor = executor;
  }

  /** Whether anybody is inside. It takes no lock. */
  boolean isInUse(long key) {
    return !byKey.isEmpty() && byKey.containsKey(key);
  }

  /**
   * The caller must {@link #release} if the stage completes. It fails at the deadline, or if the
   * line is full.
   */
  synchronized CompletableFuture<Done> acquire(long key, long deadlineNanos) {
    Permits permits = byKey.computeIfAbsent(key, _ -> new Permits());
    if (permits.acquired < permitsPerKey) {
      permits.acquired++;
      return Stages.done();
    }
    if (permits.waiting.size() >= maxWaiting) {
      return CompletableFuture.failedFuture(
          new TransportException(
              Fault.OVERLOADED,
              "remora.limits.backlog = %d operations are waiting for GPU memory to be staged; wait for some results first"
                  .formatted(maxWaiting)));
    }
    var waiter = new CompletableFuture<Done>();
    permits.waiting.add(waiter);
    return waiter
        .orTimeout(deadlineNanos - clock.nanoTime(), TimeUnit.NANOSECONDS)
        .exceptionallyCompose(
            _ -> {
              giveUp(permits, waiter);
              return CompletableFuture.failedFuture(
                  new TransportException(
                      Fault.TIMEOUT, "its time ran out behind others that were being staged"));
            });
  }

  synchronized void release(long key) {
    Permits permits = requireNonNull(byKey.get(key));
    var first = permits.waiting.iterator();
    if (first.hasNext()) {
      CompletableFuture<Done> waiter = first.next();
      first.remove();
      // On another thread, so that a long line is no deep recursion.
      executor.execute(
          () -> {
            if (!waiter.complete(Done.done())) {
              release(key);
            }
          });
    } else if (--permits.acquired == 0) {
      byKey.remove(key);
    }
  }

  private synchronized void giveUp(Permits permits, CompletableFuture<Done> waiter) {
    permits.waiting.remove(waiter);
  }
}
