package dev.remora.internal.streams;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.apache.pekko.util.ByteString;

/** Memory that is addressed by stream position, and wraps. For one thread at a time. */
final class Ring {
  private final ByteBuffer memory;

  Ring(MemorySegment segment) {
    memory = segment.asByteBuffer();
  }

  int capacity() {
    return memory.capacity();
  }

  /** The fewest bytes that justify a signal or a transfer while the other end is busy. */
  int batchBytes() {
    return capacity() / 4;
  }

  int offsetOf(long position) {
    return (int) (position % capacity());
  }

  /** How many of {@code bytes} at that position lie before the wrap. */
  int contiguous(long position, long bytes) {
    return (int) Math.min(bytes, capacity() - offsetOf(position));
  }

  /** Writes the first {@code length} bytes of {@code source}. */
  void write(long position, ByteString source, int length) {
    int first = contiguous(position, length);
    source.copyToBuffer(window(position, first));
    if (first < length) {
      source.drop(first).copyToBuffer(window(0, length - first));
    }
  }

  void read(long position, byte[] target, int offset, int length) {
    int first = contiguous(position, length);
    window(position, first).get(target, offset, first);
    window(0, length - first).get(target, offset + first, length - first);
  }

  /** Goes byte by byte, since a number may straddle the wrap. */
  void writeInt(long position, int value) {
    memory.clear();
    for (int i = 0; i < Integer.BYTES; i++) {
      memory.put(offsetOf(position + i), (byte) (value >>> (Byte.SIZE * i)));
    }
  }

  int readInt(long position) {
    memory.clear();
    int value = 0;
    for (int i = 0; i < Integer.BYTES; i++) {
      value |= Byte.toUnsignedInt(memory.get(offsetOf(position + i))) << (Byte.SIZE * i);
    }
    return value;
  }

  private ByteBuffer window(long position, int length) {
    int offset = offsetOf(position);
    return memory.limit(offset + length).position(offset);
  }
}
