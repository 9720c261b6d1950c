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
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;

/** A fair, asynchronous semaphore for each key. Thread-safe. */
@SuppressWarnings("UndefinedEquals") // A waiter equals only itself.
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

  /** Whether any permit of the key is taken. Takes no lock. */
  boolean isInUse(long key) {
    return !byKey.isEmpty() && byKey.containsKey(key);
  }

  /**
   * Takes a permit, which the caller must {@link #release} if the stage succeeds. The stage fails
   * at the deadline, or if too many callers are waiting.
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
    failAtDeadline(waiter, deadlineNanos);
    return waiter.whenComplete(
        (_, failure) -> {
          if (failure != null) {
            giveUp(permits, waiter);
          }
        });
  }

  /** Runs {@code work} with a permit, which is released when its stage ends or it throws. */
  <T> CompletableFuture<T> withPermit(
      long key, long deadlineNanos, Supplier<CompletableFuture<T>> work) {
    return acquire(key, deadlineNanos)
        .thenCompose(
            _ -> Stages.done().thenCompose(_ -> work.get()).whenComplete((_, _) -> release(key)));
  }

  private void failAtDeadline(CompletableFuture<Done> waiter, long deadlineNanos) {
    long left = deadlineNanos - clock.nanoTime();
    if (left <= 0) {
      waiter.completeExceptionally(
          new TransportException(
              Fault.TIMEOUT, "its time ran out behind others that were being staged"));
      return;
    }
    try {
      Cancellable timer =
          clock.schedule(Clock.timerDelay(left), () -> failAtDeadline(waiter, deadlineNanos));
      var _ = waiter.whenComplete((_, _) -> timer.cancel());
    } catch (IllegalStateException terminated) {
      waiter.completeExceptionally(
          new TransportException(Fault.SHUT_DOWN, "the actor system has terminated", terminated));
    }
  }

  synchronized void release(long key) {
    Permits permits = requireNonNull(byKey.get(key));
    var first = permits.waiting.iterator();
    if (first.hasNext()) {
      CompletableFuture<Done> waiter = first.next();
      first.remove();
      // On another thread, so that many waiters cause no deep recursion.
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
