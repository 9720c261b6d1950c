package dev.remora.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A ref as it is stored, by Jackson or as bytes.
 *
 * @param v also the version of the signals and frames that the origin understands
 * @param origin the path of the end that made the ref
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record RefForm(int v, @Nullable String kind, @Nullable String origin) {
  static final String SOURCE = "source";
  static final String SINK = "sink";

  private static final int VERSION = 1;

  static RefForm of(String kind, String origin) {
    return new RefForm(VERSION, kind, origin);
  }

  /**
   * Reads the version (1), the kind and the origin in UTF-8 with a space between, and a CRC-32C
   * (4).
   */
  static RefForm fromBytes(byte[] bytes) {
    int body = bytes.length - Integer.BYTES;
    if (body < 1 || ByteBuffer.wrap(bytes).getInt(body) != checksum(bytes, body)) {
      throw new IllegalArgumentException(
          "these %d bytes are not what a stream ref's toBytes() wrote: the checksum is wrong, so they were cut or changed"
              .formatted(bytes.length));
    }
    String[] words = new String(bytes, 1, body - 1, UTF_8).split(" ", 2);
    return new RefForm(bytes[0], words[0], words.length == 2 ? words[1] : null);
  }

  byte[] toBytes() {
    byte[] text = (kind + " " + origin).getBytes(UTF_8);
    byte[] bytes = new byte[1 + text.length + Integer.BYTES];
    ByteBuffer.wrap(bytes).put((byte) v).put(text).putInt(checksum(bytes, 1 + text.length));
    return bytes;
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  String originOf(String expectedKind) {
    if (v != VERSION) {
      throw new IllegalArgumentException(
          "this stream ref has format version %d, but this Remora reads only version %d; it is damaged, or it comes from a newer Remora and this node needs an upgrade"
              .formatted(v, VERSION));
    }
    if (!expectedKind.equals(kind) || origin == null) {
      throw new IllegalArgumentException(
          "this is no whole %s ref; it is damaged, or its field has another type on the sending node"
              .formatted(expectedKind));
    }
    return origin;
  }
}
