package dev.remora.internal.tcp.connect;

import java.nio.ByteBuffer;

/**
 * What an initiator asks a target for, over remoting.
 *
 * @param tls whether the initiator uses TLS
 * @param channel true for a channel, false for a link
 */
public record Offer(boolean tls, boolean channel) {
  public static Offer fromBytes(byte[] bytes) {
    return ConnectionInfo.parse(bytes, in -> new Offer(in.get() != 0, in.get() != 0));
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(Long.BYTES + 2)
        .putLong(ConnectionInfo.MAGIC)
        .put((byte) (tls ? 1 : 0))
        .put((byte) (channel ? 1 : 0))
        .array();
  }
}
