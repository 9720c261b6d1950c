package dev.remora.internal.verbs.core;

import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.IbvRecvWr;
import dev.remora.internal.verbs.raw.IbvSge;
import dev.remora.internal.verbs.raw.StructArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;

/** Posts ranges of one region to a queue pair's own receive queue. */
public final class Receives {
  private final DataPath dataPath;
  private final QueuePair queuePair;
  private final MemoryRegion region;
  private final StructArray request = new StructArray(IbvRecvWr.TYPE, 1);
  private final StructArray range = new StructArray(IbvSge.TYPE, 1);
  private final MemorySegment refusedOut = Arena.ofAuto().allocate(ValueLayout.ADDRESS);

  public Receives(Context context, QueuePair queuePair, MemoryRegion region) {
    dataPath = context.dataPath();
    this.queuePair = queuePair;
    this.region = region;
    IbvSge.LKEY.set(range.at(0), region.lkey());
    IbvRecvWr.SG_LIST.set(request.at(0), range.at(0));
    IbvRecvWr.NUM_SGE.set(request.at(0), 1);
  }

  /** Returns the error. */
  public int post(long id, long offset, int length) {
    IbvSge.ADDR.set(range.at(0), region.iova() + offset);
    IbvSge.LENGTH.set(range.at(0), length);
    IbvRecvWr.WR_ID.set(request.at(0), id);
    try {
      return dataPath.postRecv(queuePair.address(), request.at(0), refusedOut.address());
    } finally {
      // The provider has only addresses, which keep no memory from being freed.
      Reference.reachabilityFence(this);
    }
  }
}
