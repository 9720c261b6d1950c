package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;

import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.verbs.core.QueuePair;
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
final class RequestChain implements RequestWriter {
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

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean hasRoom() {
    return size < capacity;
  }

  @Override
  public boolean fitsInline(long length) {
    return length <= inlineBytes;
  }

  @Override
  public void start(int opcode) {}

  @Override
  public void addRange(long address, long length, int lkey) {
    writeRange(ranges.at(rangesEnd++), address, length, lkey);
  }

  @Override
  public void addCopied(long length) {
    addRange(copyAddress(), length, 0);
  }

  @Override
  public boolean tryCopy(MemorySegment source, long offset, long at, long length) {
    try {
      MemoryFaults.copy(source, offset, inlineCopies, (long) size * inlineBytes + at, length);
      return true;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
  }

  @Override
  public long add(long id, int opcode, int flags) {
    long request = requests.at(size++);
    writeRequest(request, id, opcode, flags, ranges.at(rangesStart), rangesEnd - rangesStart);
    rangesStart = rangesEnd;
    return request;
  }

  @Override
  public long addWithRange(long id, int opcode, int flags, long address, long length, int lkey) {
    long request = requests.at(size);
    long range = ranges.at(rangesEnd);
    long source = (flags & IBV_SEND_INLINE) == 0 ? address : copyAddress();
    size++;
    rangesStart = ++rangesEnd;
    writeRange(range, source, length, lkey);
    writeRequest(request, id, opcode, flags, range, 1);
    return request;
  }

  @Override
  public void setRemote(long request, long address, int rkey) {
    IbvSendWr.REMOTE_ADDR.set(request, address);
    IbvSendWr.RKEY.set(request, rkey);
  }

  @Override
  public void setAtomic(long request, long address, int rkey, long operand, long update) {
    IbvSendWr.ATOMIC_REMOTE_ADDR.set(request, address);
    IbvSendWr.COMPARE_ADD.set(request, operand);
    IbvSendWr.SWAP.set(request, update);
    IbvSendWr.ATOMIC_RKEY.set(request, rkey);
  }

  @Override
  public int ringDoorbell() {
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

  /** Where the next request's inline bytes go. */
  private long copyAddress() {
    return inlineCopies.address() + (long) size * inlineBytes;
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
