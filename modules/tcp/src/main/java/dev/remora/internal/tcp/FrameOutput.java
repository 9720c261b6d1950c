package dev.remora.internal.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The writing half of a connection. Small frames gather in a buffer; long payloads go past it. */
final class FrameOutput {
  private static final int LARGEST_SMALL_FRAME = Frames.REQUEST_BYTES + Frames.SMALL_PAYLOAD;

  private final Conduit conduit;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(32 << 10);
  private final MemorySegment segment = MemorySegment.ofBuffer(buffer);
  private final ByteBuffer[] alone = {buffer};
  private final Payload payload = new Payload(buffer, 1);
  private long written;

  FrameOutput(Conduit conduit) {
    this.conduit = conduit;
  }

  /** Where headers are put, after {@link #makeRoom()}. */
  ByteBuffer buffer() {
    return buffer;
  }

  /** How many bytes have left, and so may have reached the peer. */
  long written() {
    return written;
  }

  /** The place in the stream of the next byte that is put. */
  long position() {
    return written + buffer.position();
  }

  boolean hasUnsent() {
    return buffer.position() > 0 || conduit.hasUnsent();
  }

  /** Whether the headers of one work and a small payload fit, after a flush if they must. */
  boolean makeRoom() throws IOException {
    if (buffer.remaining() < LARGEST_SMALL_FRAME) {
      flush();
    }
    return buffer.remaining() >= LARGEST_SMALL_FRAME;
  }

  void putSmall(MemorySegment memory, long offset, int length) {
    MemorySegment.copy(memory, offset, segment, buffer.position(), length);
    buffer.position(buffer.position() + length);
  }

  void flush() throws IOException {
    if (hasUnsent()) {
      write(alone);
    }
  }

  /** Writes the buffer and then up to {@code most} bytes of memory; returns how many of those. */
  int writeFrom(MemorySegment memory, long offset, int most) throws IOException {
    write(payload.at(memory, offset, most, buffer.position() > 0));
    int moved = payload.takeMoved();
    written += moved;
    return moved;
  }

  private void write(ByteBuffer[] sources) throws IOException {
    buffer.flip();
    try {
      conduit.write(sources);
    } finally {
      written += buffer.position();
      buffer.compact();
    }
  }

  void onIdle() {
    payload.forget();
  }
}
