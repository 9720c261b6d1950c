package dev.remora.internal.wire;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Factory;

/**
 * Opens the values that release 0.1.0 stored compressed. It wrote them through Pekko's Jackson
 * serializer, which follows {@code pekko.serialization.jackson.compression}. No plain value begins
 * as these do.
 */
final class Compression {
  private static final short GZIP = 0x1f8b;
  private static final int LZ4 = 0x87d96df6;
  private static final int LZ4_HEADER_BYTES = 8;

  /** No block of LZ4 grows more. */
  private static final long LZ4_MOST_RATIO = 255;

  private Compression() {}

  static byte[] undo(byte[] bytes) {
    ByteBuffer header = ByteBuffer.wrap(bytes);
    if (bytes.length <= LZ4_HEADER_BYTES) {
      return bytes;
    }
    if (header.getShort(0) == GZIP) {
      try (var in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
        return in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    if (header.getInt() != LZ4) {
      return bytes;
    }
    // An application that compresses with LZ4 has the library, from pekko-serialization-jackson.
    int most = (int) Math.min(header.getInt(), LZ4_MOST_RATIO * bytes.length);
    return LZ4Factory.safeInstance()
        .safeDecompressor()
        .decompress(bytes, LZ4_HEADER_BYTES, bytes.length - LZ4_HEADER_BYTES, most);
  }
}
