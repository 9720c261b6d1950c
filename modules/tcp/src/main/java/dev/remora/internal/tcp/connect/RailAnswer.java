package dev.remora.internal.tcp.connect;

import java.nio.ByteBuffer;

/**
 * Follows a {@link ConnectionInfo}, if the two nodes have more than one rail.
 *
 * @param source which of its further addresses the initiator sends from, counted from 1; zero for
 *     the one that its system picks
 */
public record RailAnswer(int rails, int source) {
  static final int MOST_RAILS = 64;

  private static final RailAnswer NONE = new RailAnswer(1, 0);
  private static final int BYTES = 2;

  public static RailAnswer after(ConnectionInfo info, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).position(Math.min(bytes.length, info.toBytes().length));
    return in.remaining() < BYTES
        ? NONE
        : new RailAnswer(Byte.toUnsignedInt(in.get()), Byte.toUnsignedInt(in.get()));
  }

  public byte[] appendTo(byte[] info) {
    return equals(NONE)
        ? info
        : ByteBuffer.allocate(info.length + BYTES)
            .put(info)
            .put((byte) rails)
            .put((byte) source)
            .array();
  }
}
