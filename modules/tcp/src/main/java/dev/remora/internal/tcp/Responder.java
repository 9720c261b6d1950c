package dev.remora.internal.tcp;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.WorkStatus;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of a proven connection: parses requests, checks each against the grant table,
 * and moves its bytes. A request that is refused leaves the connection usable; a frame that is no
 * request ends it.
 */
final class Responder {
  private static final MemorySegment ZEROS =
      MemorySegment.ofBuffer(ByteBuffer.allocateDirect(16 << 10));

  /** What a request counts for in a turn, beside its payload. */
  private static final int REQUEST_COST = 1024;

  private final GrantTable grants;
  private final FrameInput in;
  private final FrameOutput out;
  private boolean waitsForRoom;

  // The request under way. Once it has failed, the rest of its payload is dropped or padded.
  private boolean underWay;
  private boolean write;
  private @Nullable Grant grant;
  private long offset;
  private int left;
  private WorkStatus status = WorkStatus.DONE;
  private boolean touched;

  Responder(GrantTable grants, Conduit conduit) {
    this.grants = grants;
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
    return (waitsForRoom ? 0 : in.interest())
        | (waitsForRoom || out.hasUnsent() ? SelectionKey.OP_WRITE : 0);
  }

  private int step() throws IOException {
    if (underWay && left > 0) {
      int moved = movePayload();
      offset += moved;
      left -= moved;
      waitsForRoom = !write && moved == 0;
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
      return 0;
    }
    begin(in.buffered());
    return REQUEST_COST;
  }

  private void begin(ByteBuffer header) throws ProtocolException {
    int opcode = header.getInt();
    grant = grants.find(header.getInt(), header.getLong());
    offset = header.getLong();
    left = header.getInt();
    if ((opcode != Frames.WRITE && opcode != Frames.READ)
        || left < 0
        || left > Frames.MAX_PAYLOAD) {
      throw new ProtocolException("no request has opcode " + opcode + " and length " + left);
    }
    write = opcode == Frames.WRITE;
    underWay = true;
    touched = false;
    if (grant == null || grant.isRevoked()) {
      status = WorkStatus.STALE;
    } else if (!grant.allows(offset, left, write)) {
      status = WorkStatus.DENIED;
    } else {
      status = grant.memory().scope().isAlive() ? WorkStatus.DONE : WorkStatus.BAD_MEMORY;
    }
    if (!write && status != WorkStatus.DONE) {
      left = 0;
    } else if (!write) {
      out.buffer().putInt(Frames.DATA).putInt(left);
      touched = true;
    }
  }

  private int movePayload() throws IOException {
    if (write) {
      flushIfOutOfInput(1);
    }
    if (status == WorkStatus.DONE) {
      Grant held = requireNonNull(grant);
      if (held.tryAcquire()) {
        try {
          return write ? receive(held.memory()) : send(held.memory());
        } catch (IllegalStateException | InternalError closedOrTruncated) {
          status = WorkStatus.BAD_MEMORY;
          touched = true;
        } finally {
          held.release();
        }
      } else {
        status = WorkStatus.STALE;
      }
    }
    return write ? in.skip(left) : out.writeFrom(ZEROS, 0, (int) Math.min(left, ZEROS.byteSize()));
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
