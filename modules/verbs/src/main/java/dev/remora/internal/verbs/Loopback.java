package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_SEND;

import dev.remora.internal.verbs.raw.IbvSendWr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Gets receives out of a shared receive queue. No verb takes one back, so this queue pair, which is
 * connected to itself, uses one up with a send of zero bytes.
 */
final class Loopback {
  /** The {@code wr_id} of its sends, which end in the same queue as receives do. */
  static final long SEND_ID = -1;

  private final ConnectedQueuePair connected;
  private final MemorySegment request = IbvSendWr.TYPE.allocate(Arena.ofAuto());
  private final MemorySegment refusedOut = Arena.ofAuto().allocate(ValueLayout.ADDRESS);

  /** The completions still to come: the send's, and the receive's. */
  private int awaited;

  Loopback(Nic nic, SharedReceiveQueue shared) {
    try (var undo = new Undo()) {
      QueuePair queuePair =
          undo.add(
              QueuePair.create(nic.domain(), shared.completions(), shared, QueuePair.Shape.LEAST));
      var unconnected = new UnconnectedQueuePair(queuePair, nic, 0);
      // If a real message takes the last receive first, the send waits for the next one.
      connected = undo.keepFor(unconnected.connectPatiently(unconnected.endpoint()));
    }
    IbvSendWr.WR_ID.set(request, SEND_ID);
    IbvSendWr.OPCODE.set(request, IBV_WR_SEND);
    IbvSendWr.SEND_FLAGS.set(request, IBV_SEND_SIGNALED);
  }

  QueuePair queuePair() {
    return connected.queuePair();
  }

  boolean isBusy() {
    return awaited > 0;
  }

  void send() {
    Calls.check("ibv_post_send", connected.post(request, refusedOut));
    awaited = 2;
  }

  void onCompletion() {
    awaited--;
  }
}
