package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;

/** Seeded test data. */
public final class Bytes {
  private Bytes() {}

  /** Fills with bytes that depend on the seed and their place, and returns the segment. */
  public static MemorySegment fill(MemorySegment segment, long seed) {
    // A block of prime length, repeated: fast for gigabytes, and no chunk size divides it.
    byte[] block = new byte[(int) Math.min(segment.byteSize(), 65_521)];
    new SplittableRandom(seed).nextBytes(block);
    for (long at = 0; at < segment.byteSize(); at += block.length) {
      int length = (int) Math.min(block.length, segment.byteSize() - at);
      MemorySegment.copy(block, 0, segment, ValueLayout.JAVA_BYTE, at, length);
    }
    return segment;
  }

  public static void assertSame(MemorySegment actual, MemorySegment expected) {
    assertThat(actual.mismatch(expected)).as("the first offset that differs").isEqualTo(-1);
  }

  public static void assertZero(MemorySegment segment) {
    assertSame(segment, MemorySegment.ofArray(new byte[(int) segment.byteSize()]));
  }
}
