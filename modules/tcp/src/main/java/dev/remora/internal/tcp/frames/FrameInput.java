package dev.remora.internal.tcp.frames;

import dev.remora.internal.transport.memory.MemoryFaults;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;

/** Reads a link's frames: headers through a buffer, and long payloads straight into memory. */
final class FrameInput {
  /** A read of no more than this is likely to end its payload, and so takes the next header too. */
  private static final int LAST_READ_BYTES = 64 << 10;

  private final ByteStream stream;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(16 << 10);
  private final MemorySegment segment = MemorySegment.ofBuffer(buffer);
  private final ByteBuffer[] alone = {buffer};
  private final Payload payload = new Payload(buffer, 0);

  FrameInput(ByteStream stream) {
    this.stream = stream;
    buffer.limit(0);
  }

  /** The socket event to wait for after a read that gave nothing. */
  int interest() {
    return stream.canRead() ? SelectionKey.OP_READ : SelectionKey.OP_WRITE;
  }

  /** What has been read and not yet taken. */
  ByteBuffer buffered() {
    return buffer;
  }

  /** Reads until that many bytes are buffered; false if they have not arrived. */
  boolean has(int bytes) throws IOException {
    while (buffer.remaining() < bytes) {
      int before = buffer.remaining();
      fill(alone);
      if (buffer.remaining() == before) {
        return false;
      }
    }
    return true;
  }

  /**
   * Moves up to {@code most} bytes into memory, and returns how many; zero means wait. Bad memory
   * throws as {@link MemoryFaults} says, and no byte is then taken from the stream.
   */
  int readInto(MemorySegment memory, long offset, int most) throws IOException {
    if (buffer.hasRemaining() || most <= Frames.SMALL_PAYLOAD || !stream.takesDirectly(memory)) {
      return copyInto(memory, offset, most);
    }
    try {
      fill(payload.at(memory, offset, most, most <= LAST_READ_BYTES));
      return payload.takeMoved();
    } catch (IOException socketOrMemory) {
      // The JDK reports the kernel's EFAULT like a broken socket. A copy tells the two apart.
      try {
        return copyInto(memory, offset, most);
      } catch (IOException again) {
        throw socketOrMemory;
      }
    }
  }

  private int copyInto(MemorySegment memory, long offset, int most) throws IOException {
    int count = has(1) ? Math.min(most, buffer.remaining()) : 0;
    MemoryFaults.copy(segment, buffer.position(), memory, offset, count);
    buffer.position(buffer.position() + count);
    return count;
  }

  /** Like {@link #readInto}, but drops the bytes. */
  int skip(int most) throws IOException {
    int count = has(1) ? Math.min(most, buffer.remaining()) : 0;
    buffer.position(buffer.position() + count);
    return count;
  }

  private void fill(ByteBuffer[] targets) throws IOException {
    buffer.compact();
    try {
      stream.read(targets);
    } finally {
      buffer.flip();
    }
  }

  void onIdle() {
    payload.forget();
  }
}
