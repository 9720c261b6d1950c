package dev.remora.internal.tcp.frames;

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
import org.jspecify.annotations.Nullable;

/**
 * The target's end of a link: parses requests, checks each against the grant table, and runs it. A
 * request that is refused leaves the connection usable; a frame that is no request ends it.
 */
public final class Responder {
  private static final MemorySegment ZEROS =
      MemorySegment.ofBuffer(ByteBuffer.allocateDirect(16 << 10));

  /** Each request takes this many bytes of a turn's budget, besides its payload. */
  private static final int REQUEST_COST = 1024;

  private final GrantTable grants;
  private final FrameInput in;
  private final FrameOutput out;
  private boolean waitsForRoom;
  private boolean servedAny;

  // The request under way. Once it has failed, the rest of its payload is dropped or padded.
  private boolean underWay;
  private Verb verb = Verb.WRITE;
  private @Nullable Grant grant;
  private long offset;
  private int left;
  private ChunkStatus status = ChunkStatus.DONE;
  private boolean touched;

  public Responder(GrantTable grants, ByteStream stream) {
    this.grants = grants;
    this.in = new FrameInput(stream);
    this.out = new FrameOutput(stream);
  }

  /**
   * Serves up to about 1 MiB. Returns true if more may be ready, and false if the caller must wait
   * for {@link #interest}.
   */
  public boolean serve() throws IOException {
    int budget = Frames.MAX_PAYLOAD;
    int cost;
    do {
      cost = step();
      budget -= cost;
    } while (cost > 0 && (budget > 0 || (underWay && left == 0)));
    if (!waitsForRoom) {
      out.flush();
    }
    servedAny = budget < Frames.MAX_PAYLOAD;
    return cost > 0;
  }

  /** Whether the last {@link #serve} made progress on any request. */
  public boolean servedAny() {
    return servedAny;
  }

  /**
   * The socket events to wait for. Reading stops while replies have no room, which bounds memory.
   */
  public int interest() {
    return (waitsForRoom ? 0 : in.interest())
        | (waitsForRoom || out.hasUnsent() ? SelectionKey.OP_WRITE : 0);
  }

  private int step() throws IOException {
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
    grant = grants.find(slot, key);
    status = grant == null || grant.isRevoked() ? ChunkStatus.STALE : check(grant);
    if (verb == Verb.READ && status != ChunkStatus.DONE) {
      left = 0;
    } else if (verb == Verb.READ) {
      out.buffer().putInt(Frames.DATA).putInt(left);
      touched = true;
    }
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
    Grant pinned = tryPin();
    if (pinned != null) {
      try {
        long previous = Words.apply(verb, pinned.memory(), offset, operand, update);
        MemoryFaults.throwPending();
        out.buffer().putInt(Frames.DATA).putInt(Long.BYTES).putLong(previous);
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        status = ChunkStatus.BAD_MEMORY;
      } finally {
        pinned.release();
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
    Grant pinned = tryPin();
    if (pinned != null) {
      try {
        return inbound ? receive(pinned.memory()) : send(pinned.memory());
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        status = ChunkStatus.BAD_MEMORY;
        touched = true;
      } finally {
        pinned.release();
      }
    }
    return inbound
        ? in.skip(left)
        : out.writeFrom(ZEROS, 0, (int) Math.min(left, ZEROS.byteSize()));
  }

  /**
   * Pins the request's grant, which the caller releases. Returns null if the request has failed.
   */
  private @Nullable Grant tryPin() {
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

  /** Batches replies while requests are buffered, and sends them before the socket is read. */
  private void flushIfOutOfInput(int needed) throws IOException {
    if (in.buffered().remaining() < needed) {
      out.flush();
    }
  }
}
