package dev.remora.internal.tcp.frames;

import dev.remora.internal.transport.memory.MemoryFaults;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Writes a link's frames: small ones batched in a buffer, and long payloads straight from memory.
 */
final class FrameOutput {
  private static final int LARGEST_SMALL_FRAME = Frames.REQUEST_BYTES + Frames.SMALL_PAYLOAD;

  private final ByteStream stream;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(32 << 10);
  private final MemorySegment segment = MemorySegment.ofBuffer(buffer);
  private final ByteBuffer[] alone = {buffer};
  private final Payload payload = new Payload(buffer, 1);
  private long written;

  FrameOutput(ByteStream stream) {
    this.stream = stream;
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
    return buffer.position() > 0 || stream.hasUnsent();
  }

  /**
   * Returns whether a header and a small payload fit in the buffer. Flushes first if they do not.
   */
  boolean makeRoom() throws IOException {
    if (buffer.remaining() < LARGEST_SMALL_FRAME) {
      flush();
    }
    return buffer.remaining() >= LARGEST_SMALL_FRAME;
  }

  void putSmall(MemorySegment memory, long offset, int length) {
    MemoryFaults.copy(memory, offset, segment, buffer.position(), length);
    buffer.position(buffer.position() + length);
  }

  void flush() throws IOException {
    if (hasUnsent()) {
      write(alone);
    }
  }

  /**
   * Writes the buffer and then up to {@code most} bytes of memory; returns how many of those. Bad
   * memory throws as {@link MemoryFaults} says, and none of its bytes is then written.
   */
  int writeFrom(MemorySegment memory, long offset, int most) throws IOException {
    if (!stream.takesDirectly(memory)) {
      return writeCopy(memory, offset, most);
    }
    try {
      write(payload.at(memory, offset, most, buffer.position() > 0));
    } catch (IOException socketOrMemory) {
      // The JDK reports the kernel's EFAULT like a broken socket. A copy tells the two apart.
      try {
        return writeCopy(memory, offset, most);
      } catch (IOException again) {
        throw socketOrMemory;
      }
    }
    int moved = payload.takeMoved();
    written += moved;
    return moved;
  }

  private int writeCopy(MemorySegment memory, long offset, int most) throws IOException {
    if (!buffer.hasRemaining()) {
      write(alone);
    }
    int count = Math.min(most, buffer.remaining());
    putSmall(memory, offset, count);
    write(alone);
    return count;
  }

  private void write(ByteBuffer[] sources) throws IOException {
    buffer.flip();
    try {
      stream.write(sources);
    } finally {
      written += buffer.position();
      buffer.compact();
    }
  }

  void onIdle() {
    payload.forget();
  }
}
