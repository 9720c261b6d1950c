package dev.remora.internal.benchmarks.pair;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.zip.CRC32;

/** Makes and checks the contents of segments of any size. */
public final class Contents {
  private static final long SLICE_BYTES = 1 << 20;

  private Contents() {}

  /** Writes bytes that look random, and depend only on the seed. */
  public static void fill(MemorySegment segment, long seed) {
    var random = new SplittableRandom(seed);
    long at = 0;
    for (; at + Long.BYTES <= segment.byteSize(); at += Long.BYTES) {
      segment.set(ValueLayout.JAVA_LONG_UNALIGNED, at, random.nextLong());
    }
    for (; at < segment.byteSize(); at++) {
      segment.set(ValueLayout.JAVA_BYTE, at, (byte) random.nextLong());
    }
  }

  /** As {@link #fill}, on the heap. */
  static byte[] array(int size, long seed) {
    byte[] bytes = new byte[size];
    fill(MemorySegment.ofArray(bytes), seed);
    return bytes;
  }

  /** Unlike {@link #sha256}, this is fast in a JVM without the optimizing compiler. */
  public static long crc32(MemorySegment segment) {
    var crc = new CRC32();
    for (long at = 0; at < segment.byteSize(); at += SLICE_BYTES) {
      crc.update(
          segment.asSlice(at, Math.min(SLICE_BYTES, segment.byteSize() - at)).asByteBuffer());
    }
    return crc.getValue();
  }

  /** The SHA-256 as {@code sha256sum} prints it. */
  public static String sha256(MemorySegment segment) {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
    for (long at = 0; at < segment.byteSize(); at += SLICE_BYTES) {
      long length = Math.min(SLICE_BYTES, segment.byteSize() - at);
      digest.update(segment.asSlice(at, length).asByteBuffer());
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
