package dev.remora.internal.streams;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries one end's position to the other's inbox, since a message of remoting costs more than the
 * megabyte that it announces. Any thread may use it.
 *
 * <p>An immediate has only 32 bits, so it holds the step from the last one. No signal is applied
 * twice, so the sum of the steps that arrive is never beyond the true position.
 */
final class Shortcut {
  static final InboxOptions INBOX = InboxOptions.defaults().withSlots(16).withMaxMessageSize(0);

  private static final Logger LOG = LoggerFactory.getLogger(Shortcut.class);

  private final Rdma rdma;
  private final RdmaInbox inbox;
  private final Runnable onBroken;
  private long wanted;
  private long sent;

  /** A step is on its way, or one has failed and no more are sent. */
  private boolean occupied;

  private boolean works;

  Shortcut(Rdma rdma, RdmaInbox inbox, Runnable onBroken) {
    this.rdma = rdma;
    this.inbox = inbox;
    this.onBroken = onBroken;
  }

  /**
   * Sends a position. Returns false if remoting must carry it too, because no step has arrived yet
   * or one has failed.
   */
  synchronized boolean carry(long position) {
    wanted = Math.max(wanted, position);
    if (!occupied && sent < wanted) {
      int step = (int) Math.min(wanted - sent, Integer.MAX_VALUE);
      sent += step;
      occupied = true;
      rdma.run(RdmaOp.signal(inbox, step)).whenComplete((_, thrown) -> onResult(thrown));
    }
    return works;
  }

  private synchronized void onResult(@Nullable Throwable thrown) {
    works = thrown == null;
    if (works) {
      occupied = false;
      carry(wanted);
    } else {
      LOG.debug("A stream's positions go back to remoting", thrown);
      onBroken.run();
    }
  }
}
