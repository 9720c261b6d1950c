package dev.remora.remoting;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A message that is small on the heap and has {@code size} bytes on the wire. Each of those bytes
 * depends on its place and on the message, and the receiver checks them all.
 */
public record Numbered(long stream, long number, int size) implements TestMessage {
  public static final int MIN_SIZE = 2 * Long.BYTES;

  /** The size of a message that has arrived with a wrong byte. */
  public static final int CORRUPT = -1;

  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  /** More than Artery can carry. */
  static final int LARGE = 300 * KIB;

  private static final long STEP = 0x9E3779B97F4A7C15L;

  static Numbered of(long number, int size) {
    return new Numbered(0, number, size);
  }

  /** Messages from number zero on, whose sizes repeat the given ones. */
  static List<Numbered> series(int count, int... sizes) {
    return IntStream.range(0, count).mapToObj(i -> of(i, sizes[i % sizes.length])).toList();
  }

  public byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(size).putLong(stream).putLong(number);
    long word = firstWord();
    for (; out.remaining() >= Long.BYTES; word += STEP) {
      out.putLong(word);
    }
    for (; out.hasRemaining(); word >>>= Byte.SIZE) {
      out.put((byte) word);
    }
    return out.array();
  }

  public static Numbered fromBytes(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    var read = new Numbered(in.getLong(), in.getLong(), bytes.length);
    return Arrays.equals(bytes, read.toBytes())
        ? read
        : new Numbered(read.stream, read.number, CORRUPT);
  }

  private long firstWord() {
    return new SplittableRandom((stream * STEP + number) * STEP + size).nextLong();
  }
}
