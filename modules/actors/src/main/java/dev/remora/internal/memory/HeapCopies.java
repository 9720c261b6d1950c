package dev.remora.internal.memory;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.apache.pekko.util.ByteString;

/** Copies between the heap and a region, in slices, because a copy holds up safepoints. */
final class HeapCopies {
  /** The longest array that every JVM makes. */
  static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  private static final int SLICE_BYTES = 1 << 20;

  private HeapCopies() {}

  static void copy(ByteString bytes, MemorySegment target) {
    long at = 0;
    for (ByteBuffer fragment : bytes.getByteBuffers()) {
      MemorySegment source = MemorySegment.ofBuffer(fragment);
      copy(source, target.asSlice(at));
      at += source.byteSize();
    }
  }

  static byte[] newArray(long size) {
    try {
      return new byte[(int) size];
    } catch (OutOfMemoryError e) {
      // Pekko exits the JVM on an uncaught OutOfMemoryError.
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "the heap has no room for %d bytes; read slices, get them into a region, or raise -Xmx"
              .formatted(size));
    }
  }

  /** Fills the array from the start of the source. */
  static void toHeap(MemorySegment source, byte[] bytes) {
    copy(source.asSlice(0, bytes.length), MemorySegment.ofArray(bytes));
  }

  private static void copy(MemorySegment source, MemorySegment target) {
    for (long at = 0; at < source.byteSize(); at += SLICE_BYTES) {
      MemorySegment.copy(source, at, target, at, Math.min(SLICE_BYTES, source.byteSize() - at));
    }
  }
}
