package dev.remora.internal.verbs.rc;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_FENCE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_ATOMIC_CMP_AND_SWP;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_WRITE;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.core.MemoryRegion;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns chunks into the requests of one send queue, and keeps them until those end.
 *
 * <p>Requests are numbered as they are added, and the number is their {@code wr_id}. Those from
 * {@code oldest} to {@code next} are outstanding, and the last {@link #unsent} of them wait for the
 * doorbell. The NIC ends them in order, so only some ask for a completion.
 */
public final class SendRing {
  /** Keeps a link of 400 Gbit/s busy for 80 microseconds; more only delays the chunk behind it. */
  public static final long MAX_BYTES = 4L << 20;

  /** A request is signalled after this many bytes, so that results do not wait for later ones. */
  private static final long SIGNAL_BYTES = 16L << 10;

  private final RequestWriter chain;
  private final MemoryRegion sink;
  private final MemoryRegion results;
  private final int signalEvery;
  private final int depth;

  /**
   * Each is a {@link Chunk}. A store into an array of an interface type needs a slow type check.
   */
  private final @Nullable Object[] chunks;

  private long oldest;
  private long next;

  private long newestRead = -1;

  private long newestAtomic = -1;

  private long bytes;
  private int unsignalled;
  private long unsignalledBytes;

  SendRing(RequestWriter chain, int depth, long firstId, MemoryRegion sink, MemoryRegion results) {
    oldest = firstId;
    next = firstId;
    this.sink = sink;
    this.results = results;
    this.chain = chain;
    this.depth = depth;
    signalEvery = Math.max(1, depth / 4);
    chunks = new Object[Integer.highestOneBit(2 * depth - 1)];
  }

  boolean hasRoom() {
    return next - oldest < depth && bytes < MAX_BYTES && chain.hasRoom();
  }

  boolean isEmpty() {
    return oldest == next;
  }

  long oldest() {
    return oldest;
  }

  long next() {
    return next;
  }

  int unsent() {
    return chain.size();
  }

  boolean wasSent(long number) {
    return number < next - unsent();
  }

  /**
   * The fast path, for a valid, unfenced move of one range. It reads each value of the chunk once.
   * Returns false, with nothing added, for any other chunk.
   */
  boolean tryAddPlain(Chunk chunk) {
    Verb verb = chunk.verb();
    long length = chunk.length();
    if (verb.isAtomic() || length == 0 || chunk.pieces() != 1 || chunk.isFenced()) {
      return false;
    }
    Grant local = chunk.local();
    long localOffset = chunk.localOffset();
    GrantRef remote = chunk.remote();
    long base = remote.base();
    long remoteOffset = chunk.remoteOffset();
    int rkey = remote.rkey();
    if (overflows(base, remoteOffset, length)) {
      return false;
    }
    boolean reads = verb == Verb.READ;
    int opcode = reads ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
    int flags = !reads && newestRead >= oldest ? IBV_SEND_FENCE : 0;
    long address = 0;
    chain.start(opcode);
    if (!reads && chain.fitsInline(length) && local.gpu() == null) {
      flags |= IBV_SEND_INLINE;
      if (!chain.tryCopy(local.memory(), localOffset, 0, length)) {
        return false;
      }
    } else if (local.isOpen()) {
      address = local.localAddress() + localOffset;
    } else {
      return false;
    }
    flags |= signalIfDue(length);
    long number = keep(chunk, length, reads, false);
    chain.setRemote(
        chain.addWithRange(number, opcode, flags, address, length, local.lkey()),
        base + remoteOffset,
        rkey);
    return true;
  }

  /** A NIC sees only the sum, which a negative offset or a wrap could bring back into range. */
  static boolean overflows(long base, long offset, long length) {
    return (base | offset | (base + offset) | (base + offset + length)) < 0;
  }

  /** Writes the request for any chunk; false, with nothing added, if its local memory has gone. */
  boolean tryAdd(Chunk chunk) {
    int opcode = opcode(chunk);
    boolean reads = opcode == IBV_WR_RDMA_READ || chunk.verb().isAtomic();
    boolean inline = !reads && chunk.length() > 0 && mayInline(chunk);
    chain.start(opcode);
    if (!isAlive(chunk) || (inline && !tryAddCopy(chunk))) {
      return false;
    }
    if (!inline) {
      addRanges(chunk);
    }
    int flags =
        (inline ? IBV_SEND_INLINE : 0) | fenceIfDue(opcode, chunk) | signalIfDue(chunk.length());

    long number = keep(chunk, chunk.length(), opcode == IBV_WR_RDMA_READ, chunk.verb().isAtomic());
    writeRemoteEnd(chain.add(number, opcode, flags), chunk);
    return true;
  }

  /**
   * Inline bytes are taken now, and a fenced chunk must carry what an earlier read has yet to
   * bring.
   */
  private boolean mayInline(Chunk chunk) {
    return chain.fitsInline(chunk.length()) && !chunk.hasGpuMemory() && !followsFetch(chunk);
  }

  /**
   * A peer may refuse a read after it has run what is behind it: when the grant is revoked midway,
   * or the read is sent again. Only with the fence does a refusal prove that nothing has run.
   * Behind a write no fence is needed, even for a read into the write's source: the peer serves
   * requests in order, and drops a write that it has had before. It runs an atomic in order too,
   * and answers a repeated one from memory, so only a chunk that depends on an atomic waits for it.
   */
  private int fenceIfDue(int opcode, Chunk chunk) {
    boolean effectBehindRead = newestRead >= oldest && opcode != IBV_WR_RDMA_READ;
    return effectBehindRead || followsFetch(chunk) ? IBV_SEND_FENCE : 0;
  }

  /** Whether the chunk depends on one that may still bring bytes back: a read or an atomic. */
  private boolean followsFetch(Chunk chunk) {
    return Math.max(newestRead, newestAtomic) >= oldest && chunk.isFenced();
  }

  /** Keeps the chunk of the next request, and returns that request's number. */
  private long keep(Chunk chunk, long length, boolean isRead, boolean isAtomic) {
    long number = next++;
    if (isRead) {
      newestRead = number;
    } else if (isAtomic) {
      newestAtomic = number;
    }
    bytes += length;
    chunks[slot(number)] = chunk;
    return number;
  }

  /** Hands all unsent requests, of which there must be some, to the NIC. Returns the error. */
  int ringDoorbell() {
    unsignalled = 0;
    unsignalledBytes = 0;
    return chain.ringDoorbell();
  }

  /** The chunk of a request that has not been removed. */
  Chunk chunk(long number) {
    return (Chunk) Objects.requireNonNull(chunks[slot(number)]);
  }

  Chunk removeOldest() {
    Chunk chunk = chunk(oldest);
    chunks[slot(oldest++)] = null;
    bytes -= chunk.length();
    return chunk;
  }

  /** As {@link #removeOldest}, for a request that has succeeded. */
  Chunk finishOldest() {
    long number = oldest;
    Chunk chunk = removeOldest();
    if (chunk.verb().isAtomic()) {
      chunk.setPrevious(results.memory().get(ValueLayout.JAVA_LONG, resultOffset(number)));
    }
    return chunk;
  }

  /**
   * The fast path for reporting the requests before {@code end} as done. Returns false, with
   * nothing reported, if there are none or one may be an atomic.
   */
  boolean tryFinishPlain(long end, Completions completions) {
    long number = oldest;
    if (number >= end || newestAtomic >= number) {
      return false;
    }
    @Nullable Object[] held = chunks;
    for (; number < end; number++) {
      int slot = (int) number & (held.length - 1);
      var chunk = (Chunk) Objects.requireNonNull(held[slot]);
      held[slot] = null;
      oldest = number + 1;
      bytes -= chunk.length();
      completions.onChunk(chunk, ChunkStatus.DONE, true);
    }
    return true;
  }

  static boolean becomesRead(Chunk chunk) {
    return chunk.verb() == Verb.READ || isEmptyMove(chunk);
  }

  private static int opcode(Chunk chunk) {
    return switch (chunk.verb()) {
      case READ -> IBV_WR_RDMA_READ;
      case WRITE -> isEmptyMove(chunk) ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
      case FETCH_ADD -> IBV_WR_ATOMIC_FETCH_AND_ADD;
      case COMPARE_SWAP -> IBV_WR_ATOMIC_CMP_AND_SWP;
    };
  }

  /** A NIC checks no key for zero bytes, so reading one shows whether the grant lives. */
  private static boolean isEmptyMove(Chunk chunk) {
    return chunk.verb().isMove() && chunk.length() == 0;
  }

  private static boolean isAlive(Chunk chunk) {
    for (int i = 0; i < chunk.pieces(); i++) {
      if (!chunk.local(i).isOpen()) {
        return false;
      }
    }
    return true;
  }

  private boolean tryAddCopy(Chunk chunk) {
    long at = 0;
    for (int i = 0; i < chunk.pieces(); i++) {
      if (!chain.tryCopy(chunk.local(i).memory(), chunk.localOffset(i), at, chunk.length(i))) {
        return false;
      }
      at += chunk.length(i);
    }
    chain.addCopied(chunk.length());
    return true;
  }

  private void addRanges(Chunk chunk) {
    if (chunk.verb().isAtomic()) {
      chain.addRange(results.iova() + resultOffset(next), Long.BYTES, results.lkey());
    } else if (isEmptyMove(chunk)) {
      chain.addRange(sink.iova(), 1, sink.lkey());
    } else {
      for (int i = 0; i < chunk.pieces(); i++) {
        Grant local = chunk.local(i);
        chain.addRange(local.localAddress() + chunk.localOffset(i), chunk.length(i), local.lkey());
      }
    }
  }

  private void writeRemoteEnd(long request, Chunk chunk) {
    GrantRef remote = chunk.remote();
    long address = remote.base() + (isEmptyMove(chunk) ? 0 : chunk.remoteOffset());

    if (chunk.verb().isAtomic()) {
      chain.setAtomic(request, address, remote.rkey(), chunk.operand(), chunk.update());
    } else {
      chain.setRemote(request, address, remote.rkey());
    }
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

  private long resultOffset(long number) {
    return number % depth * Long.BYTES;
  }

  private int slot(long number) {
    return (int) number & (chunks.length - 1);
  }
}
