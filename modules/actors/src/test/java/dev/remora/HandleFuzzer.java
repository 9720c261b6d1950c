package dev.remora;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * Feeds any bytes to {@link RdmaBuffer#fromBytes}, as they are and behind a right checksum. It may
 * refuse them, but must throw nothing else. It is a Jazzer target and a property.
 */
public final class HandleFuzzer {
  private HandleFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    CRC32C crc = new CRC32C();
    crc.update(input);
    check(input);
    check(ByteBuffer.allocate(input.length + 4).put(input).putInt((int) crc.getValue()).array());
  }

  private static void check(byte[] bytes) {
    RdmaBuffer buffer;
    try {
      buffer = RdmaBuffer.fromBytes(bytes);
    } catch (IllegalArgumentException refused) {
      return;
    }
    if (buffer.size() < 0
        || !buffer.slice(0, buffer.size()).equals(RdmaBuffer.fromBytes(buffer.toBytes()))
        || buffer.toString().chars().anyMatch(Character::isISOControl)) {
      throw new AssertionError("accepted, but unsound: " + HexFormat.of().formatHex(bytes));
    }
  }
}
