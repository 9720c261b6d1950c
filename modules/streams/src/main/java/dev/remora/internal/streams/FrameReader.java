package dev.remora.internal.streams;

import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Reads what {@link FrameWriter} wrote. Each element gets an array of its own. */
final class FrameReader {
  /** The heap cannot hold the next element. */
  static final class TooLarge extends RuntimeException {
    TooLarge(int bytes) {
      super(
          "the heap has no room for an element of "
              + bytes
              + " bytes; send smaller ones, or raise -Xmx");
    }
  }

  private long position;
  private byte @Nullable [] element;
  private int filled;

  long position() {
    return position;
  }

  /**
   * Reads no further than {@code limit}. Takes what there is of an element, so that one larger than
   * the ring passes too.
   *
   * @return the next element, if it is whole
   */
  @Nullable ByteString read(Ring ring, long limit) {
    byte[] bytes = element;
    if (bytes == null) {
      if (limit - position < Integer.BYTES) {
        return null;
      }
      bytes = allocate(ring.readInt(position));
      position += Integer.BYTES;
      filled = 0;
    }
    int length = (int) Math.min(bytes.length - filled, limit - position);
    ring.read(position, bytes, filled, length);
    position += length;
    filled += length;
    element = filled < bytes.length ? bytes : null;
    return element == null ? ByteString.fromArrayUnsafe(bytes) : null;
  }

  /** Pekko exits the JVM on an uncaught {@link OutOfMemoryError}. */
  private static byte[] allocate(int bytes) {
    try {
      return new byte[bytes];
    } catch (OutOfMemoryError e) {
      throw new TooLarge(bytes);
    }
  }
}
