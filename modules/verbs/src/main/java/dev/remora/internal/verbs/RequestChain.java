package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;

import dev.remora.internal.transport.Work;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.IbvSge;
import dev.remora.internal.verbs.raw.StructArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;

/**
 * The requests that wait for one doorbell. The provider copies them, with their scatter entries and
 * inline bytes, so the same memory serves each doorbell.
 */
final class RequestChain {
  /** Past this, one more doorbell costs nothing that can be measured. */
  private static final int MAX_REQUESTS = 4096;

  private static final long REQUEST_BYTES = IbvSendWr.TYPE.size();

  private final ConnectedQueuePair queuePair;
  private final int capacity;
  private final int inlineBytes;
  private final StructArray requests;
  private final StructArray ranges;
  private final MemorySegment inlineCopies;
  private final MemorySegment refusedOut;
  private int size;

  /** The indices in {@code ranges} of the next request's first entry, and of the first free one. */
  private int rangesStart;

  private int rangesEnd;

  RequestChain(ConnectedQueuePair queuePair) {
    this.queuePair = queuePair;
    QueuePair.Shape shape = queuePair.queuePair().shape();
    capacity = Math.min(shape.depth(), MAX_REQUESTS);
    inlineBytes = shape.inlineBytes();
    Arena arena = Arena.ofAuto();
    requests = new StructArray(IbvSendWr.TYPE, capacity);
    ranges = new StructArray(IbvSge.TYPE, capacity * shape.ranges());
    inlineCopies = arena.allocate((long) capacity * inlineBytes);
    refusedOut = arena.allocate(ValueLayout.ADDRESS);
  }

  int size() {
    return size;
  }

  boolean hasRoom() {
    return size < capacity;
  }

  boolean fitsInline(long length) {
    return length <= inlineBytes;
  }

  /** Gives the next request one more scatter entry. */
  void addRange(long address, long length, int lkey) {
    writeRange(ranges.at(rangesEnd++), address, length, lkey);
  }

  /**
   * Gives the next request a copy of the work's local bytes; false if they have gone. The provider
   * reads inline bytes with the CPU, at their real address. Were that the grant's, a user who
   * closed the segment before the doorbell would crash the JVM.
   */
  boolean tryAddCopy(Work work) {
    long at = 0;
    for (int i = 0; i < work.pieces(); i++) {
      if (!tryCopy(work.local(i).memory(), work.localOffset(i), at, work.length(i))) {
        return false;
      }
      at += work.length(i);
    }
    addRange(copyAddress(), work.length(), 0);
    return true;
  }

  /** Copies to {@code at} bytes past {@link #copyAddress}; false if the source has gone. */
  boolean tryCopy(MemorySegment source, long offset, long at, long length) {
    try {
      MemorySegment.copy(source, offset, inlineCopies, (long) size * inlineBytes + at, length);
      return true;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
  }

  /** Where the next request's inline bytes go. */
  long copyAddress() {
    return inlineCopies.address() + (long) size * inlineBytes;
  }

  /**
   * Adds a request with the entries since the last one, and returns its address. The caller fills
   * in its remote end.
   */
  long add(long id, int opcode, int flags) {
    long request = requests.at(size++);
    writeRequest(request, id, opcode, flags, ranges.at(rangesStart), rangesEnd - rangesStart);
    rangesStart = rangesEnd;
    return request;
  }

  /** As {@link #addRange} and then {@link #add}, for a request with one entry. */
  long addWithRange(long id, int opcode, int flags, long address, long length, int lkey) {
    long request = requests.at(size);
    long range = ranges.at(rangesEnd);
    size++;
    rangesStart = ++rangesEnd;
    writeRange(range, address, length, lkey);
    writeRequest(request, id, opcode, flags, range, 1);
    return request;
  }

  /** Has the newest request, if there is one, ask for a completion. */
  void signalLast() {
    if (size > 0) {
      signal(requests.at(size - 1));
    }
  }

  /**
   * Hands the requests, of which there must be some, to the NIC. The last asks for a completion.
   *
   * @return the error; after one, {@link #size} is the number of requests that were not taken
   */
  int ringDoorbell() {
    long first = requests.at(0);
    long last = requests.at(size - 1);
    refusedOut.set(ValueLayout.JAVA_LONG, 0, 0);
    signal(last);
    IbvSendWr.NEXT.set(last, 0);
    rangesStart = 0;
    rangesEnd = 0;
    try {
      int error = queuePair.post(first, refusedOut.address());
      size = error == 0 ? 0 : countRefused();
      return error;
    } finally {
      // The provider has only addresses, which keep no memory from being freed.
      Reference.reachabilityFence(this);
    }
  }

  private static void signal(long request) {
    IbvSendWr.SEND_FLAGS.set(request, IbvSendWr.SEND_FLAGS.get(request) | IBV_SEND_SIGNALED);
  }

  private static void writeRange(long range, long address, long length, int lkey) {
    IbvSge.ADDR.set(range, address);
    IbvSge.LENGTH.set(range, (int) length);
    IbvSge.LKEY.set(range, lkey);
  }

  private static void writeRequest(
      long request, long id, int opcode, int flags, long firstRange, int rangeCount) {
    IbvSendWr.WR_ID.set(request, id);
    // The doorbell ends the chain.
    IbvSendWr.NEXT.set(request, request + REQUEST_BYTES);
    IbvSendWr.SG_LIST.set(request, firstRange);
    IbvSendWr.NUM_SGE.set(request, rangeCount);
    IbvSendWr.OPCODE.set(request, opcode);
    IbvSendWr.SEND_FLAGS.set(request, flags);
  }

  /** If the provider names no request, all must count as taken. */
  private int countRefused() {
    long refused = refusedOut.get(ValueLayout.JAVA_LONG, 0);
    int taken = 0;
    while (taken < size && requests.at(taken) != refused) {
      taken++;
    }
    return size - taken;
  }
}
