package dev.remora.internal.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;

/** The time and the timers of a node's actors, which tests replace. Thread-safe. */
public interface Clock {
  /** As {@link System#nanoTime()}. */
  long nanoTime();

  /** Runs an action that does not block, on any thread, after a delay of at most some months. */
  Cancellable schedule(Duration delay, Runnable action);

  /**
   * The delay for a timer that is due in so many nanoseconds. Pekko's scheduler refuses many
   * months, so a far one fires early and must be set again.
   */
  static Duration timerDelay(long nanos) {
    return Duration.ofNanos(Math.clamp(nanos, 0, TimeUnit.DAYS.toNanos(1)));
  }

  static Clock of(ActorSystem<?> system) {
    return new Clock() {
      @Override
      public long nanoTime() {
        return System.nanoTime();
      }

      @Override
      public Cancellable schedule(Duration delay, Runnable action) {
        return system.scheduler().scheduleOnce(delay, action, system.executionContext());
      }
    };
  }
}
