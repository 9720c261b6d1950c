package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_SEND_WITH_IMM;

import dev.remora.internal.verbs.channel.ChannelQueues;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.IbvSge;
import dev.remora.internal.verbs.raw.StructArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;

/** Posts sends from a region that is registered at its real address, inline if they fit. */
final class RcSends implements ChannelQueues.Sends {
  private final ConnectedQueuePair queuePair;
  private final MemoryRegion region;
  private final int inlineBytes;
  private final StructArray request = new StructArray(IbvSendWr.TYPE, 1);
  private final StructArray range = new StructArray(IbvSge.TYPE, 1);
  private final MemorySegment refusedOut = Arena.ofAuto().allocate(ValueLayout.ADDRESS);

  RcSends(ConnectedQueuePair queuePair, MemoryRegion region) {
    this.queuePair = queuePair;
    this.region = region;
    inlineBytes = queuePair.queuePair().shape().inlineBytes();
    IbvSge.LKEY.set(range.at(0), region.lkey());
    IbvSendWr.SG_LIST.set(request.at(0), range.at(0));
    IbvSendWr.NUM_SGE.set(request.at(0), 1);
    IbvSendWr.OPCODE.set(request.at(0), IBV_WR_SEND_WITH_IMM);
  }

  @Override
  public int post(long id, long offset, int length, int immediate) {
    IbvSge.ADDR.set(range.at(0), region.iova() + offset);
    IbvSge.LENGTH.set(range.at(0), length);
    IbvSendWr.WR_ID.set(request.at(0), id);
    IbvSendWr.IMM_DATA.set(request.at(0), immediate);
    IbvSendWr.SEND_FLAGS.set(
        request.at(0), IBV_SEND_SIGNALED | (length <= inlineBytes ? IBV_SEND_INLINE : 0));
    try {
      return queuePair.post(request.at(0), refusedOut.address());
    } finally {
      // The provider has only addresses, which keep no memory from being freed.
      Reference.reachabilityFence(this);
    }
  }
}
