package dev.remora.internal.remoting.route;

import java.nio.ByteBuffer;

/**
 * What two nodes say over Artery before each lane. It travels as a byte array, which needs no
 * serializer of Remora's. Either message may be lost or repeated.
 */
sealed interface Handshake {
  /**
   * The first byte. Every version answers any other version's {@link Open} with that byte alone.
   */
  byte VERSION = 1;

  /** Fences the sender's earlier lanes, and asks for a new one. Sessions count upwards. */
  record Open(long uid, long session) implements Handshake {
    private static final int BYTES = 1 + 2 * Long.BYTES;

    byte[] toBytes() {
      return ByteBuffer.allocate(BYTES).put(VERSION).putLong(uid).putLong(session).array();
    }
  }

  /**
   * Answers {@link Open}.
   *
   * @param accepted false if the node shuts down, and takes no more lanes
   * @param previous the session that has been fenced, or zero
   * @param delivered the number of messages of that session that were delivered
   */
  record Opened(
      long session, long uid, boolean accepted, int maxBytes, long previous, long delivered)
      implements Handshake {
    private static final int BYTES = 2 + Integer.BYTES + 4 * Long.BYTES;

    byte[] toBytes() {
      return ByteBuffer.allocate(BYTES)
          .put(VERSION)
          .putLong(session)
          .putLong(uid)
          .put((byte) (accepted ? 1 : 0))
          .putInt(maxBytes)
          .putLong(previous)
          .putLong(delivered)
          .array();
    }
  }

  /** Bytes that this version cannot read. */
  record Incompatible() implements Handshake {
    byte[] toBytes() {
      return new byte[] {VERSION};
    }
  }

  static Handshake fromBytes(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (bytes.length == 0 || in.get() != VERSION) {
      return new Incompatible();
    }
    return switch (bytes.length) {
      case Open.BYTES -> new Open(in.getLong(), in.getLong());
      case Opened.BYTES ->
          new Opened(
              in.getLong(), in.getLong(), in.get() == 1, in.getInt(), in.getLong(), in.getLong());
      default -> new Incompatible();
    };
  }
}
