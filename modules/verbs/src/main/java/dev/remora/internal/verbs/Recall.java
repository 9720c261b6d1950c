package dev.remora.internal.verbs;

import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Collects all of a shared receive queue's receives from the {@link Loopback}, to learn whether the
 * provider has dropped one. A dropped receive looks like any other until the queue runs empty.
 */
final class Recall {
  /** Time for another sender to finish the longest message, should it be filling the last one. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final List<Receive> returned = new ArrayList<>();
  private final Alarm alarm;
  private long deadline = System.nanoTime() + PATIENCE_NANOS;

  Recall(Alarm alarm) {
    this.alarm = alarm;
  }

  /** The loopback has asked for one more receive. */
  void onAsked() {
    deadline = System.nanoTime() + PATIENCE_NANOS;
  }

  void onReturned(Receive receive) {
    returned.add(receive);
  }

  /** Whether the loopback has waited too long. If not, the alarm rings when it has. */
  boolean isOverdue() {
    boolean overdue = System.nanoTime() - deadline >= 0;
    if (!overdue) {
      alarm.ringBy(deadline);
    }
    return overdue;
  }

  /** Puts what has been returned at the front of the line, in its old order. */
  void end(ReceiveQueue receives) {
    returned.reversed().forEach(receives::giveBack);
  }
}
