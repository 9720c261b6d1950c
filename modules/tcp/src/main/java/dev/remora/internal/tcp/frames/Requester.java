package dev.remora.internal.tcp.frames;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The initiator's end of a link: writes requests without waiting, and matches replies to them in
 * order. A reply can change no byte outside its own read's local range.
 */
public final class Requester {
  private static final int DEPTH = 1024;

  /** After this long without traffic, the peer may have hung up unnoticed. */
  private static final long IDLE_NANOS = 1_000_000;

  private final FrameInput in;
  private final FrameOutput out;
  private final long windowBytes;
  private final Deque<Chunk> unsent = new ArrayDeque<>();
  private final Deque<Chunk> sent = new ArrayDeque<>();

  /** Where in the stream each sent request begins, as a ring from {@link #oldest}. */
  private final long[] starts = new long[DEPTH];

  private int oldest;

  private long bytesInFlight;
  private long idleSinceNanos = System.nanoTime();

  /** The bytes of the newest request's payload that are still to be written. */
  private int leftToWrite;

  /**
   * Whether the newest request's source went bad in mid-frame. Nothing can follow half a frame, so
   * the connection ends, but only once the requests before it have their replies.
   */
  private boolean badSource;

  /** Whether the oldest request's target went bad, so that the rest of its payload is dropped. */
  private boolean badTarget;

  /** The bytes still to be read for the oldest request, or -1 before its {@code DATA} reply. */
  private int leftToRead = -1;

  public Requester(ByteStream stream, long windowBytes) {
    this.in = new FrameInput(stream);
    this.out = new FrameOutput(stream);
    this.windowBytes = windowBytes;
  }

  public boolean hasRoom() {
    return bytesInFlight < windowBytes && unsent.size() + sent.size() < DEPTH;
  }

  public void post(Chunk chunk) {
    unsent.add(chunk);
    bytesInFlight += chunk.length();
  }

  public int interest() {
    boolean wantsToWrite =
        (!badSource && (leftToWrite > 0 || !unsent.isEmpty())) || out.hasUnsent();
    return in.interest() | (wantsToWrite ? SelectionKey.OP_WRITE : 0);
  }

  /** Returns zero if nothing happened. */
  public int progress(Completions completions) throws IOException {
    // Finds a hang-up before anything is written, so that the chunks can run on the next link.
    if (sent.isEmpty() && System.nanoTime() - idleSinceNanos > IDLE_NANOS && in.has(1)) {
      throw new ProtocolException("the peer sent a reply to no request");
    }
    long before = out.written();
    int count = send(completions);
    count += (out.written() == before ? 0 : 1) + receive(completions);
    if (badSource && sent.size() == 1) {
      Chunk chunk = removeOldest();
      completions.onChunk(chunk, ChunkStatus.BAD_MEMORY, true);
      throw new IOException(
          "a registered segment was closed or truncated in the middle of a frame");
    }
    return count;
  }

  /** Reports every outstanding chunk. The caller has closed the connection. */
  public void abandon(Completions completions) {
    while (!sent.isEmpty()) {
      boolean left = starts[oldest] < out.written();
      completions.onChunk(removeOldest(), left ? ChunkStatus.LOST : ChunkStatus.NOT_RUN, left);
    }
    while (!unsent.isEmpty()) {
      completions.onChunk(unsent.remove(), ChunkStatus.NOT_RUN, false);
    }
  }

  private int send(Completions completions) throws IOException {
    int count = 0;
    for (; leftToWrite == 0 && !unsent.isEmpty() && out.makeRoom(); count++) {
      Chunk chunk = unsent.element();
      ChunkStatus refusal = tryPutRequest(chunk);
      if (refusal == null) {
        sent.add(unsent.remove());
      } else {
        bytesInFlight -= chunk.length();
        completions.onChunk(unsent.remove(), refusal, false);
      }
    }
    if (leftToWrite > 0 && !badSource) {
      writePayload(sent.getLast());
    }
    if (leftToWrite == 0 || badSource) {
      out.flush();
    }
    return count;
  }

  private void writePayload(Chunk chunk) throws IOException {
    long from = chunk.localOffset() + chunk.length() - leftToWrite;
    try {
      leftToWrite -=
          out.writeFrom(chunk.local().memory(), from, Math.min(leftToWrite, Frames.MAX_PAYLOAD));
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      badSource = true;
    }
  }

  /** Buffers the request and returns null, or buffers nothing and returns why the chunk fails. */
  private @Nullable ChunkStatus tryPutRequest(Chunk chunk) {
    if (!chunk.hasUsableLocalEnd()) {
      return ChunkStatus.BAD_MEMORY;
    }
    int start = out.buffer().position();
    try {
      putRequest(chunk);
      return null;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      out.buffer().position(start);
      return ChunkStatus.BAD_MEMORY;
    }
  }

  private void putRequest(Chunk chunk) {
    Verb verb = chunk.verb();
    int length = Math.toIntExact(chunk.length());
    starts[(oldest + sent.size()) % DEPTH] = out.position();
    ByteBuffer frame = out.buffer().putInt(Frames.opcodeOf(chunk));
    frame.putInt(chunk.remote().slot()).putLong(chunk.remote().key()).putLong(chunk.remoteOffset());
    if (verb.isAtomic()) {
      frame.putInt(Frames.OPERANDS_BYTES).putLong(chunk.operand()).putLong(chunk.update());
      return;
    }
    frame.putInt(length);
    if (verb != Verb.READ && length <= Frames.SMALL_PAYLOAD) {
      out.putSmall(chunk.local().memory(), chunk.localOffset(), length);
    } else if (verb != Verb.READ) {
      leftToWrite = length;
    }
  }

  private int receive(Completions completions) throws IOException {
    int count = 0;
    for (long budget = Frames.MAX_PAYLOAD; !sent.isEmpty() && budget >= 0; count++) {
      Chunk chunk = sent.element();
      if (leftToRead > 0) {
        int moved = readPayload(chunk);
        if (moved == 0) {
          break;
        }
        leftToRead -= moved;
        budget -= moved;
      } else if (in.has(Frames.REPLY_BYTES)) {
        onReply(chunk, in.buffered().getInt(), in.buffered().getInt(), completions);
      } else {
        break;
      }
    }
    return count;
  }

  private int readPayload(Chunk chunk) throws IOException {
    if (chunk.verb() == Verb.READ) {
      long to = chunk.localOffset() + chunk.length() - leftToRead;
      try {
        if (!badTarget) {
          return in.readInto(chunk.local().memory(), to, leftToRead);
        }
      } catch (IllegalStateException | InternalError closedOrTruncated) {
        badTarget = true;
      }
      return in.skip(leftToRead);
    }
    if (!in.has(Long.BYTES)) {
      return 0;
    }
    chunk.setPrevious(in.buffered().getLong());
    return Long.BYTES;
  }

  private void onReply(Chunk chunk, int code, int value, Completions completions)
      throws ProtocolException {
    boolean awaitsData = (chunk.verb() == Verb.READ || chunk.verb().isAtomic()) && leftToRead < 0;
    if (code == Frames.DATA && awaitsData && value == chunk.length()) {
      leftToRead = value;
      return;
    }
    ChunkStatus status = Frames.statusOf(code);
    if ((awaitsData && status == ChunkStatus.DONE) || (leftToWrite > 0 && sent.size() == 1)) {
      throw new ProtocolException("the peer ended a request before its payload");
    }
    boolean touched = status == ChunkStatus.DONE || value != 0 || leftToRead == 0;
    ChunkStatus result = badTarget ? ChunkStatus.BAD_MEMORY : status;
    completions.onChunk(removeOldest(), result, touched);
  }

  private Chunk removeOldest() {
    Chunk chunk = sent.remove();
    oldest = (oldest + 1) % DEPTH;
    bytesInFlight -= chunk.length();
    leftToRead = -1;
    badTarget = false;
    if (sent.isEmpty()) {
      idleSinceNanos = System.nanoTime();
      in.onIdle();
      out.onIdle();
    }
    return chunk;
  }
}
