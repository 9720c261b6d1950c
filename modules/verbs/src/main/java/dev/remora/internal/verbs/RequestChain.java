package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;

import dev.remora.internal.transport.Work;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.IbvSge;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The requests that wait for one doorbell. The provider copies them, with their scatter entries and
 * inline bytes, so the same memory serves each doorbell.
 */
final class RequestChain {
  /** Past this, one more doorbell costs nothing that can be measured. */
  private static final int MAX_REQUESTS = 4096;

  private final ConnectedQueuePair queuePair;
  private final int inlineBytes;
  private final MemorySegment[] requests;
  private final MemorySegment ranges;
  private final MemorySegment inlineCopies;
  private final MemorySegment refusedOut;
  private int size;

  /** The offsets in {@code ranges} of the next request's first entry, and of the first free one. */
  private long rangesStart;

  private long rangesEnd;

  RequestChain(ConnectedQueuePair queuePair) {
    this.queuePair = queuePair;
    QueuePair.Shape shape = queuePair.queuePair().shape();
    int capacity = Math.min(shape.depth(), MAX_REQUESTS);
    inlineBytes = shape.inlineBytes();
    Arena arena = Arena.ofAuto();
    requests = IbvSendWr.TYPE.allocateEach(arena, capacity);
    ranges = IbvSge.TYPE.allocate(arena, capacity * shape.ranges());
    inlineCopies = arena.allocate((long) capacity * inlineBytes);
    refusedOut = arena.allocate(ValueLayout.ADDRESS);
  }

  int size() {
    return size;
  }

  boolean hasRoom() {
    return size < requests.length;
  }

  boolean fitsInline(long length) {
    return length <= inlineBytes;
  }

  /** Gives the next request one more scatter entry. */
  void addRange(long address, long length, int lkey) {
    IbvSge.ADDR.set(ranges, rangesEnd, address);
    IbvSge.LENGTH.set(ranges, rangesEnd, (int) length);
    IbvSge.LKEY.set(ranges, rangesEnd, lkey);
    rangesEnd += IbvSge.TYPE.size();
  }

  /**
   * Gives the next request a copy of the work's local bytes; false if they have gone. The provider
   * reads inline bytes with the CPU, at their real address. Were that the grant's, a user who
   * closed the segment before the doorbell would crash the JVM.
   */
  boolean tryAddCopy(Work work) {
    long start = (long) size * inlineBytes;
    long at = start;
    try {
      for (int i = 0; i < work.pieces(); i++) {
        MemorySegment.copy(
            work.local(i).memory(), work.localOffset(i), inlineCopies, at, work.length(i));
        at += work.length(i);
      }
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
    addRange(inlineCopies.address() + start, work.length(), 0);
    return true;
  }

  /** Adds a request with the entries since the last one. The caller fills in its remote end. */
  MemorySegment add(long id, int opcode, int flags) {
    MemorySegment request = requests[size];
    if (size > 0) {
      IbvSendWr.NEXT.set(requests[size - 1], request.address());
    }
    IbvSendWr.NEXT.set(request, 0);
    IbvSendWr.WR_ID.set(request, id);
    IbvSendWr.OPCODE.set(request, opcode);
    IbvSendWr.SEND_FLAGS.set(request, flags);
    IbvSendWr.SG_LIST.set(request, ranges.address() + rangesStart);
    IbvSendWr.NUM_SGE.set(request, (int) ((rangesEnd - rangesStart) / IbvSge.TYPE.size()));
    rangesStart = rangesEnd;
    size++;
    return request;
  }

  /** Has the newest request, if there is one, ask for a completion. */
  void signalLast() {
    if (size > 0) {
      MemorySegment last = requests[size - 1];
      IbvSendWr.SEND_FLAGS.set(last, IbvSendWr.SEND_FLAGS.get(last) | IBV_SEND_SIGNALED);
    }
  }

  /**
   * Hands the requests, of which there must be some, to the NIC. The last asks for a completion.
   *
   * @return the error; after one, {@link #size} is the number of requests that were not taken
   */
  int ringDoorbell() {
    signalLast();
    refusedOut.set(ValueLayout.JAVA_LONG, 0, 0);
    int error = queuePair.post(requests[0], refusedOut);
    // If the provider names no request, all must count as taken.
    long refused = refusedOut.get(ValueLayout.JAVA_LONG, 0);
    int taken = error == 0 ? size : 0;
    while (taken < size && requests[taken].address() != refused) {
      taken++;
    }
    size -= taken;
    rangesStart = 0;
    rangesEnd = 0;
    return error;
  }
}
