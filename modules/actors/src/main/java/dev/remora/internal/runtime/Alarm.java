package dev.remora.internal.runtime;

import java.time.Duration;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;

/** Runs an action inside an actor after any length of time, unless it is cancelled there first. */
public final class Alarm {
  /** Pekko's scheduler refuses delays of many months. */
  private static final Duration LONGEST_TIMER = Duration.ofDays(1);

  private @Nullable Cancellable timer;
  private long round;

  /** Replaces the alarm that was set, if any. A null duration never ends. */
  public void start(Mailbox mailbox, @Nullable Duration duration, Runnable onEnd) {
    cancel();
    if (duration != null) {
      boolean last = duration.compareTo(LONGEST_TIMER) <= 0;
      Runnable next = last ? onEnd : () -> start(mailbox, duration.minus(LONGEST_TIMER), onEnd);
      long started = round;
      // A timer that has fired may be in the mailbox already when it is cancelled.
      timer =
          mailbox.after(
              last ? duration : LONGEST_TIMER,
              () -> {
                if (round == started) {
                  next.run();
                }
              });
    }
  }

  public void cancel() {
    round++;
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
