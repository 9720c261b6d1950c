package dev.remora.internal.transport.local;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a channel that is made of two {@link FrameRing}s. It checks every position and length
 * that the other end has written, and fails if one is wrong.
 */
public abstract class RingChannel implements Channel {
  private static final int MAX_FRAME_BYTES = FrameRing.CAPACITY / 8;

  private final FrameRing out;
  private final FrameRing in;
  private long committed;
  private long flushed;
  private long claimedEnd;

  /** The position that the outgoing ring was last known to have room up to. */
  private long roomUpTo = FrameRing.CAPACITY;

  private boolean lacksRoom;
  private long consumed;
  private @Nullable String failure;
  private boolean closed;

  protected RingChannel(FrameRing out, FrameRing in) {
    this.out = out;
    this.in = in;
  }

  /** Runs the other end's wake-up. Never blocks. */
  protected abstract void wakePeer();

  /** Keeps the action that the other end's {@link #wakePeer}, or its death, must run. */
  protected abstract void setWake(Runnable wake);

  /** Why the other end was lost without a close, or null if it was not. */
  protected abstract @Nullable String whyCutOff();

  /** Frees the rings. Called once, and last. */
  protected abstract void free();

  @Override
  public final int maxFrameBytes() {
    return MAX_FRAME_BYTES;
  }

  @Override
  public final long claim(int bytes) {
    int footprint = FrameRing.footprint(bytes);
    int toEnd = FrameRing.bytesToEnd(committed);
    long start = footprint <= toEnd ? committed : committed + toEnd;
    if (failure == null && start + footprint > roomUpTo) {
      roomUpTo = out.consumed() + FrameRing.CAPACITY;
    }
    lacksRoom = failure != null || start + footprint > roomUpTo;
    if (lacksRoom) {
      return NO_ROOM;
    }
    out.setLengthAt(committed, FrameRing.SKIP);
    out.setLengthAt(start, bytes);
    claimedEnd = start + footprint;
    return FrameRing.bodyOffset(start);
  }

  @Override
  public final MemorySegment sendBuffer() {
    return out.memory();
  }

  @Override
  public final void commit() {
    committed = claimedEnd;
    // The reader copies one large frame out while the next is copied in.
    if (committed - flushed >= MAX_FRAME_BYTES) {
      flush();
    }
  }

  @Override
  public final void flush() {
    if (flushed != committed && !closed) {
      flushed = committed;
      if (out.setWritten(flushed)) {
        wakePeer();
      }
    }
  }

  @Override
  public final int progress(Frames frames) {
    if (failure != null) {
      return 0;
    }
    // Read before the position, so that the other end's last frames are not missed.
    String ended = in.isWriterClosed() ? "the peer has closed the connection" : whyCutOff();
    long written = in.written();
    long published = consumed;
    int count = 0;
    for (; consumed != written && tryRead(written, frames); count++) {
      if (consumed == written || consumed - published >= MAX_FRAME_BYTES) {
        published = consumed;
        if (in.setConsumed(consumed)) {
          wakePeer();
        }
      }
    }
    failure = consumed != written ? "the peer has damaged the shared ring" : ended;
    return failure == null ? count : count + 1;
  }

  private boolean tryRead(long written, Frames frames) {
    long pending = written - consumed;
    int length = in.lengthAt(consumed);
    int toEnd = FrameRing.bytesToEnd(consumed);
    int footprint = length == FrameRing.SKIP ? toEnd : FrameRing.footprint(length);
    if ((length != FrameRing.SKIP && (length < 1 || length > MAX_FRAME_BYTES))
        || pending > FrameRing.CAPACITY
        || footprint > Math.min(toEnd, pending)) {
      return false;
    }
    if (length != FrameRing.SKIP) {
      frames.onFrame(in.memory(), FrameRing.bodyOffset(consumed), length);
    }
    consumed += footprint;
    return true;
  }

  @Override
  public final void arm(Runnable wake) {
    setWake(wake);
    if (!closed) {
      in.setReaderSleeps();
      if (lacksRoom) {
        out.setWriterSleeps();
        if (out.consumed() + FrameRing.CAPACITY != roomUpTo) {
          lacksRoom = false;
          wake.run();
        }
      }
    }
  }

  @Override
  public final @Nullable String failure() {
    return failure;
  }

  @Override
  public final void close() {
    if (!closed) {
      closed = true;
      // With a failure set, nothing reads the rings again.
      failure = Objects.requireNonNullElse(failure, "the channel is closed");
      out.setWriterClosed();
      wakePeer();
      free();
    }
  }
}
