package dev.remora.internal.simulation;

import dev.remora.internal.runtime.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.pekko.actor.Cancellable;

/** Time that moves only when a test moves it. Only the test's thread may set and fire timers. */
public final class ManualClock implements Clock {
  private final Queue<Timer> timers =
      new PriorityQueue<>(
          Comparator.<Timer>comparingLong(it -> it.dueNanos).thenComparingLong(it -> it.number));
  private volatile long nowNanos = Duration.ofHours(1).toNanos();
  private long lastNumber;

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public Cancellable schedule(Duration delay, Runnable action) {
    var timer = new Timer(nowNanos + delay.toNanos(), ++lastNumber, action);
    timers.add(timer);
    return timer;
  }

  /** Fires the timers that are due on the way, each at its own time, and runs {@code afterEach}. */
  public void advance(Duration duration, Runnable afterEach) {
    long end = nowNanos + duration.toNanos();
    while (!timers.isEmpty() && timers.element().dueNanos <= end) {
      Timer timer = timers.remove();
      if (!timer.cancelled) {
        nowNanos = Math.max(nowNanos, timer.dueNanos);
        timer.action.run();
        afterEach.run();
      }
    }
    nowNanos = end;
  }

  private static final class Timer implements Cancellable {
    final long dueNanos;
    final long number;
    final Runnable action;
    boolean cancelled;

    Timer(long dueNanos, long number, Runnable action) {
      this.dueNanos = dueNanos;
      this.number = number;
      this.action = action;
    }

    @Override
    public boolean cancel() {
      boolean first = !cancelled;
      cancelled = true;
      return first;
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }
  }
}
