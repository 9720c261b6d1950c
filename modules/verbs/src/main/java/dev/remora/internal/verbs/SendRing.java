package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_FENCE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_WRITE;

import dev.remora.internal.transport.Verb;
import dev.remora.internal.transport.Work;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.IbvSge;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one send queue, made once and chained in a circle, with the work that each holds.
 *
 * <p>Requests are numbered as they are added, and the number is their {@code wr_id}. Those from
 * {@code oldest} up to {@code sent} are the NIC's, and those from there up to {@code next} wait for
 * the doorbell. The NIC ends them in order, so only some ask for a completion.
 */
final class SendRing {
  /** Several times what the fastest links hold in flight; more only delays the work behind it. */
  private static final long MAX_BYTES = 16L << 20;

  /** Past this a completion costs little beside its transfer, whose result should not wait. */
  private static final long SIGNAL_BYTES = 16L << 10;

  private final ConnectedQueuePair queuePair;
  private final MemoryRegion sink;
  private final int inlineBytes;
  private final int signalEvery;
  private final int mask;
  private final int depth;
  private final @Nullable Work[] works;
  private final MemorySegment[] requests;
  private final MemorySegment[] ranges;
  private final MemorySegment inlineCopies;
  private final MemorySegment refusedOut;
  private long oldest;
  private long sent;
  private long next;
  private long newestRead = -1;
  private long bytes;
  private int unsignalled;
  private long unsignalledBytes;

  SendRing(ConnectedQueuePair queuePair, int depth, MemoryRegion sink) {
    this.queuePair = queuePair;
    this.depth = depth;
    this.sink = sink;
    inlineBytes = queuePair.queuePair().inlineBytes();
    signalEvery = Math.max(1, depth / 4);
    int slots = Integer.highestOneBit(2 * depth - 1);
    mask = slots - 1;
    works = new Work[slots];
    Arena arena = Arena.ofAuto();
    requests = IbvSendWr.TYPE.allocateEach(arena, slots);
    ranges = IbvSge.TYPE.allocateEach(arena, slots);
    inlineCopies = arena.allocate((long) slots * inlineBytes);
    refusedOut = arena.allocate(ValueLayout.ADDRESS);
    for (int slot = 0; slot < slots; slot++) {
      IbvSendWr.NEXT.set(requests[slot], requests[slot(slot + 1L)].address());
      IbvSendWr.SG_LIST.set(requests[slot], ranges[slot].address());
      IbvSendWr.NUM_SGE.set(requests[slot], 1);
    }
  }

  boolean hasRoom() {
    return next - oldest < depth && bytes < MAX_BYTES;
  }

  boolean isEmpty() {
    return oldest == next;
  }

  long oldest() {
    return oldest;
  }

  boolean wasSent(long number) {
    return number < sent;
  }

  /** Writes the request for a work; false, with nothing added, if its local memory has gone. */
  boolean tryAdd(Work work) {
    if (!work.local().memory().scope().isAlive()) {
      return false;
    }
    int slot = slot(next);
    long length = work.length();
    boolean write = work.verb() == Verb.WRITE && length > 0;
    boolean inline = write && length <= inlineBytes;
    long remote = work.remote().base() + work.remoteOffset();
    if (length == 0) {
      // A NIC checks no key for zero bytes, so reading one shows whether the grant lives.
      remote = work.remote().base();
      setRange(slot, sink.iova(), 1, sink.lkey());
    } else if (!inline) {
      setRange(slot, work.local().base() + work.localOffset(), length, work.local().lkey());
    } else if (!tryCopyInline(slot, work)) {
      return false;
    }
    MemorySegment request = requests[slot];
    IbvSendWr.WR_ID.set(request, next);
    IbvSendWr.OPCODE.set(request, write ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ);
    IbvSendWr.SEND_FLAGS.set(
        request, (inline ? IBV_SEND_INLINE : 0) | fenceIfDue(write) | signalIfDue(length));
    IbvSendWr.REMOTE_ADDR.set(request, remote);
    IbvSendWr.RKEY.set(request, work.remote().rkey());
    works[slot] = work;
    bytes += length;
    next++;
    return true;
  }

  int unsent() {
    return (int) (next - sent);
  }

  /** Hands all unsent requests, of which there must be some, to the NIC. Returns the error. */
  int ringDoorbell() {
    MemorySegment last = requests[slot(next - 1)];
    IbvSendWr.SEND_FLAGS.set(last, IbvSendWr.SEND_FLAGS.get(last) | IBV_SEND_SIGNALED);
    unsignalled = 0;
    unsignalledBytes = 0;
    refusedOut.set(ValueLayout.JAVA_LONG, 0, 0);
    IbvSendWr.NEXT.set(last, 0);
    int error = queuePair.post(requests[slot(sent)], refusedOut);
    IbvSendWr.NEXT.set(last, requests[slot(next)].address());
    if (error == 0) {
      sent = next;
    } else {
      // If the provider names no request, all must count as taken.
      long refused = refusedOut.get(ValueLayout.JAVA_LONG, 0);
      while (sent < next && requests[slot(sent)].address() != refused) {
        sent++;
      }
    }
    return error;
  }

  Work removeOldest() {
    int slot = slot(oldest++);
    Work work = Objects.requireNonNull(works[slot]);
    works[slot] = null;
    bytes -= work.length();
    return work;
  }

  /**
   * The provider reads inline bytes with the CPU, at their real address. Were that the grant's, a
   * user who closed the segment before the doorbell would crash the JVM.
   */
  private boolean tryCopyInline(int slot, Work work) {
    long at = (long) slot * inlineBytes;
    try {
      MemorySegment.copy(
          work.local().memory(), work.localOffset(), inlineCopies, at, work.length());
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
    setRange(slot, inlineCopies.address() + at, work.length(), 0);
    return true;
  }

  private void setRange(int slot, long address, long length, int lkey) {
    IbvSge.ADDR.set(ranges[slot], address);
    IbvSge.LENGTH.set(ranges[slot], (int) length);
    IbvSge.LKEY.set(ranges[slot], lkey);
  }

  /**
   * A peer may refuse a read after it has run the writes behind it: when the grant is revoked
   * midway, or the read is sent again. Only with the fence does a refusal prove that none has run.
   */
  private int fenceIfDue(boolean write) {
    if (!write) {
      newestRead = next;
    }
    return write && newestRead >= oldest ? IBV_SEND_FENCE : 0;
  }

  private int signalIfDue(long length) {
    unsignalledBytes += length;
    if (++unsignalled < signalEvery && unsignalledBytes < SIGNAL_BYTES) {
      return 0;
    }
    unsignalled = 0;
    unsignalledBytes = 0;
    return IBV_SEND_SIGNALED;
  }

  private int slot(long number) {
    return (int) number & mask;
  }
}
