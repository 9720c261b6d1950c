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
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.core.MemoryRegion;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns chunks into the requests of one send queue, and keeps them until those end.
 *
 * <p>Requests are numbered as they are added, and the number is their {@code wr_id}. Those from
 * {@code oldest} on are the NIC's, but for the newest, which wait in the chain for the doorbell.
 * The NIC ends them in order, so only some ask for a completion.
 */
public final class SendRing {
  /** Keeps a link of 400 Gbit/s busy for 80 microseconds; more only delays the chunk behind it. */
  public static final long MAX_BYTES = 4L << 20;

  /** Past this a completion costs little beside its transfer, whose result should not wait. */
  private static final long SIGNAL_BYTES = 16L << 10;

  private final RequestWriter chain;
  private final MemoryRegion sink;
  private final MemoryRegion results;
  private final int signalEvery;
  private final int depth;
  private final @Nullable Chunk[] chunks;
  private long oldest;
  private long next;

  private long newestRead = -1;

  /** The number of the newest request that brings bytes back: a read or an atomic. */
  private long newestFetch = -1;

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
    chunks = new Chunk[Integer.highestOneBit(2 * depth - 1)];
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

  /** Writes the request for a chunk; false, with nothing added, if its local memory has gone. */
  boolean tryAdd(Chunk chunk) {
    boolean plain = chunk.verb().isMove() && chunk.pieces() == 1 && chunk.length() > 0;
    return plain ? tryAddPlain(chunk) : tryAddAny(chunk);
  }

  /** What {@link #tryAddAny} does for the usual chunk, with each value read once and no loop. */
  private boolean tryAddPlain(Chunk chunk) {
    boolean reads = chunk.verb() == Verb.READ;
    long length = chunk.length();
    Grant local = chunk.local();
    long localOffset = chunk.localOffset();
    GrantRef remote = chunk.remote();
    long remoteAddress = remote.base() + chunk.remoteOffset();
    int rkey = remote.rkey();
    int opcode = reads ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
    int flags = fenceIfDue(opcode, chunk);
    long address = 0;
    chain.start(opcode);
    if (!reads && mayInline(chunk)) {
      flags |= IBV_SEND_INLINE;
      if (!chain.tryCopy(local.memory(), localOffset, 0, length)) {
        return false;
      }
    } else {
      address = local.localAddress() + localOffset;
      if (!local.isOpen()) {
        return false;
      }
    }
    int lkey = local.lkey();
    flags |= signalIfDue(length);
    long request = chain.addWithRange(keep(chunk, opcode), opcode, flags, address, length, lkey);
    chain.setRemote(request, remoteAddress, rkey);
    return true;
  }

  private boolean tryAddAny(Chunk chunk) {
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

    writeRemoteEnd(chain.add(keep(chunk, opcode), opcode, flags), chunk);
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

  private boolean followsFetch(Chunk chunk) {
    return newestFetch >= oldest && chunk.isFenced();
  }

  /** Keeps the chunk of the next request, and returns that request's number. */
  private long keep(Chunk chunk, int opcode) {
    long number = next++;
    if (opcode == IBV_WR_RDMA_READ) {
      newestRead = number;
      newestFetch = number;
    } else if (chunk.verb().isAtomic()) {
      newestFetch = number;
    }
    bytes += chunk.length();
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
    return Objects.requireNonNull(chunks[slot(number)]);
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
