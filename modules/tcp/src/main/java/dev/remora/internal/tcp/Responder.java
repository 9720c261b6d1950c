package dev.remora.internal.tcp;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.local.Words;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of a proven connection: parses requests, checks each against the grant table,
 * and runs it. A request that is refused leaves the connection usable; a frame that is no request
 * ends it.
 */
final class Responder {
  private static final MemorySegment ZEROS =
      MemorySegment.ofBuffer(ByteBuffer.allocateDirect(16 << 10));

  /** What a request counts for in a turn, beside its payload. */
  private static final int REQUEST_COST = 1024;

  private final GrantTable grants;
  private final @Nullable Delivery delivery;
  private final FrameInput in;
  private final FrameOutput out;
  private boolean waitsForRoom;
  private boolean waitsForReceive;

  // The request under way. Once it has failed, the rest of its payload is dropped or padded.
  private boolean underWay;
  private Verb verb = Verb.WRITE;
  private @Nullable Grant grant;
  private long offset;
  private int left;
  private ChunkStatus status = ChunkStatus.DONE;
  private boolean touched;

  /** Without a delivery it is a plain connection, which takes no sends. */
  Responder(GrantTable grants, @Nullable Delivery delivery, Conduit conduit) {
    this.grants = grants;
    this.delivery = delivery;
    this.in = new FrameInput(conduit);
    this.out = new FrameOutput(conduit);
  }

  /**
   * Serves for one turn. True if it stopped for fairness, and not to wait for {@link #interest}.
   */
  boolean serve() throws IOException {
    int budget = Frames.MAX_PAYLOAD;
    int cost;
    do {
      cost = step();
      budget -= cost;
    } while (cost > 0 && (budget > 0 || (underWay && left == 0)));
    if (!waitsForRoom) {
      out.flush();
    }
    return cost > 0;
  }

  /** A peer that reads no replies is not read from, so it cannot make this node hoard them. */
  int interest() {
    return (waitsForRoom || waitsForReceive ? 0 : in.interest())
        | (waitsForRoom || out.hasUnsent() ? SelectionKey.OP_WRITE : 0);
  }

  /** Whether it has stopped reading until its delivery wakes it. */
  boolean waitsForReceive() {
    return waitsForReceive;
  }

  /** A hang-up cannot be read behind a send that waits, but it makes a later write fail. */
  void probe() {
    if (waitsForReceive && !out.hasUnsent()) {
      out.buffer().putInt(Frames.WAITING).putInt(0);
    }
  }

  private int step() throws IOException {
    boolean delivers = underWay && verb == Verb.SEND && status == ChunkStatus.DONE;
    waitsForReceive = delivers && !requireNonNull(delivery).tryTake();
    if (waitsForReceive) {
      return 0;
    }
    if (underWay && left > 0) {
      int moved = verb.isAtomic() ? runAtomic() : movePayload();
      offset += moved;
      left -= moved;
      waitsForRoom = verb == Verb.READ && moved == 0;
      return moved;
    }
    waitsForRoom = !out.makeRoom();
    if (waitsForRoom) {
      return 0;
    }
    if (underWay) {
      if (delivers) {
        touched = requireNonNull(delivery).finish();
        status = touched ? ChunkStatus.DONE : ChunkStatus.BAD_MEMORY;
      }
      out.buffer().putInt(Frames.codeOf(status)).putInt(touched ? 1 : 0);
      underWay = false;
      grant = null;
      return 1;
    }
    flushIfOutOfInput(Frames.REQUEST_BYTES);
    if (!in.has(Frames.REQUEST_BYTES)) {
      in.onIdle();
      out.onIdle();
      return 0;
    }
    begin(in.buffered());
    return REQUEST_COST;
  }

  private void begin(ByteBuffer header) throws ProtocolException {
    int opcode = header.getInt();
    int slot = header.getInt();
    long key = header.getLong();
    offset = header.getLong();
    left = header.getInt();
    verb = Frames.verbOf(opcode, left);
    underWay = true;
    touched = false;
    if (verb == Verb.SEND) {
      status = checkSend(opcode == Frames.SEND ? OptionalInt.empty() : OptionalInt.of(slot));
      return;
    }
    grant = grants.find(slot, key);
    status = grant == null || grant.isRevoked() ? ChunkStatus.STALE : check(grant);
    if (verb == Verb.READ && status != ChunkStatus.DONE) {
      left = 0;
    } else if (verb == Verb.READ) {
      out.buffer().putInt(Frames.DATA).putInt(left);
      touched = true;
    }
  }

  private ChunkStatus checkSend(OptionalInt immediate) throws ProtocolException {
    if (delivery == null) {
      throw new ProtocolException("a send came on a connection that leads to no inbox");
    }
    return delivery.begin(left, immediate) ? ChunkStatus.DONE : ChunkStatus.TOO_LONG;
  }

  private ChunkStatus check(Grant live) {
    boolean atomic = verb.isAtomic();
    if (!live.allows(offset, atomic ? Long.BYTES : left, verb != Verb.READ)
        || (atomic && !Words.isAligned(live.memory(), offset))) {
      return ChunkStatus.DENIED;
    }
    if (atomic && live.ref().nicAtomics()) {
      return ChunkStatus.OUT_OF_REACH;
    }
    return MemoryFaults.isUsable(live.memory(), offset, atomic ? Long.BYTES : left)
        ? ChunkStatus.DONE
        : ChunkStatus.BAD_MEMORY;
  }

  private int runAtomic() throws IOException {
    flushIfOutOfInput(Frames.OPERANDS_BYTES);
    if (!in.has(Frames.OPERANDS_BYTES)) {
      return 0;
    }
    long operand = in.buffered().getLong();
    long update = in.buffered().getLong();
    Grant held = tryHold();
    if (held != null) {
      try {
        long previous = Words.apply(verb, held.memory(), offset, operand, update);
        MemoryFaults.throwPending();
        out.buffer().putInt(Frames.DATA).putInt(Long.BYTES).putLong(previous);
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        status = ChunkStatus.BAD_MEMORY;
      } finally {
        held.release();
      }
      touched = true;
    }
    return Frames.OPERANDS_BYTES;
  }

  private int movePayload() throws IOException {
    boolean inbound = verb != Verb.READ;
    if (inbound) {
      flushIfOutOfInput(1);
    }
    if (verb == Verb.SEND && status == ChunkStatus.DONE) {
      try {
        return requireNonNull(delivery).read(in, left);
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        requireNonNull(delivery).onClosedMemory();
        status = ChunkStatus.BAD_MEMORY;
      }
    }
    Grant held = tryHold();
    if (held != null) {
      try {
        return inbound ? receive(held.memory()) : send(held.memory());
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        status = ChunkStatus.BAD_MEMORY;
        touched = true;
      } finally {
        held.release();
      }
    }
    return inbound
        ? in.skip(left)
        : out.writeFrom(ZEROS, 0, (int) Math.min(left, ZEROS.byteSize()));
  }

  /** The request's grant, to be released; or null if the request has failed, now or before. */
  private @Nullable Grant tryHold() {
    if (status == ChunkStatus.DONE && !requireNonNull(grant).tryAcquire()) {
      status = ChunkStatus.STALE;
    }
    return status == ChunkStatus.DONE ? grant : null;
  }

  private int receive(MemorySegment memory) throws IOException {
    int count = in.readInto(memory, offset, left);
    touched |= count > 0;
    return count;
  }

  private int send(MemorySegment memory) throws IOException {
    if (left <= Frames.SMALL_PAYLOAD && left <= out.buffer().remaining()) {
      out.putSmall(memory, offset, left);
      return left;
    }
    return out.writeFrom(memory, offset, left);
  }

  /** Replies share a write while requests are at hand, but never wait behind a read. */
  private void flushIfOutOfInput(int needed) throws IOException {
    if (in.buffered().remaining() < needed) {
      out.flush();
    }
  }
}
