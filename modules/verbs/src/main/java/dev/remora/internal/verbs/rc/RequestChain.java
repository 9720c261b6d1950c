package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;

import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.AddressSpace;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.IbvSge;
import dev.remora.internal.verbs.raw.StructArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * The requests that wait for one doorbell. The provider copies them, with their scatter entries and
 * inline bytes, so the same memory serves each doorbell.
 */
final class RequestChain implements RequestWriter {
  /** A longer chain would save no measurable time. */
  private static final int MAX_REQUESTS = 4096;

  private static final int SPARE_LISTS = 16;
  private static final long REQUEST_BYTES = IbvSendWr.TYPE.size();

  private final ConnectedQueuePair queuePair;
  private final int capacity;
  private final int inlineBytes;
  private final StructArray requests;
  private final StructArray ranges;

  /** The last index in {@code ranges} from which the longest scatter list still fits. */
  private final int lastRangesStart;

  private final MemorySegment inlineCopies;
  private final long inlineStart;
  private final long firstRequest;
  private final long refusedAddress;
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
    // Long scatter lists are rare, so an idle link keeps room for only a few in one doorbell.
    lastRangesStart = capacity + SPARE_LISTS * shape.ranges();
    ranges = new StructArray(IbvSge.TYPE, lastRangesStart + shape.ranges());
    inlineCopies = arena.allocate((long) capacity * inlineBytes);
    inlineStart = inlineCopies.address();
    refusedOut = arena.allocate(ValueLayout.ADDRESS);
    refusedAddress = refusedOut.address();
    firstRequest = requests.at(0);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean hasRoom() {
    return size < capacity && rangesEnd <= lastRangesStart;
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
      Objects.checkFromIndexSize(at, length, inlineBytes);
      AddressSpace.copy(source, offset, copyAddress() + at, length);
      MemoryFaults.throwPending();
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

    long last = requests.at(size - 1);

    signal(last);
    IbvSendWr.NEXT.set(last, 0);
    rangesStart = 0;
    rangesEnd = 0;
    try {
      int error = queuePair.post(firstRequest, refusedAddress);
      size = error == 0 ? 0 : countRefused();
      return error;
    } finally {
      // The provider has only addresses, which keep no memory from being freed.
      Reference.reachabilityFence(this);
    }
  }

  /** Where the next request's inline bytes go. */
  private long copyAddress() {
    return inlineStart + (long) Objects.checkIndex(size, capacity) * inlineBytes;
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
    // The first error ends the link, so the word has been zero until this post.
    long refused = refusedOut.get(ValueLayout.JAVA_LONG, 0);
    int taken = 0;
    while (taken < size && requests.at(taken) != refused) {
      taken++;
    }
    return size - taken;
  }
}
