package dev.remora.internal.model;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The stored forms that end with a CRC-32C of all their other bytes. */
public final class Checksummed {
  private Checksummed() {}

  /** Adds the checksum, for which the buffer has just the room. */
  public static byte[] close(ByteBuffer out) {
    byte[] bytes = new byte[out.capacity()];
    out.get(0, bytes);
    ByteBuffer.wrap(bytes).putInt(out.position(), checksum(bytes, out.position()));
    return bytes;
  }

  /** The bytes before the checksum. Throws if that is wrong. */
  public static ByteBuffer open(byte[] bytes) {
    int body = bytes.length - Integer.BYTES;
    if (body < 0 || ByteBuffer.wrap(bytes).getInt(body) != checksum(bytes, body)) {
      throw new IllegalArgumentException("the checksum is wrong, so they were cut or changed");
    }
    return ByteBuffer.wrap(bytes, 0, body);
  }

  public static IllegalArgumentException refusal(
      String type, byte[] bytes, RuntimeException cause) {
    String why = cause instanceof BufferUnderflowException ? "it ends early" : cause.getMessage();
    return new IllegalArgumentException(
        "these %d bytes are not what %s.toBytes() wrote: %s".formatted(bytes.length, type, why),
        cause);
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
