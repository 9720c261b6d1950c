package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.nio.ByteBuffer;

/**
 * What one end of a connection tells the other, as its offer or its answer.
 *
 * @param routed whether this end must be addressed by its GID
 * @param psn the sequence number of the first packet that this end sends
 * @param reads the most RDMA reads that this end keeps in flight, or serves at once
 */
record Endpoint(
    Gid gid,
    int lid,
    boolean routed,
    int queuePair,
    int psn,
    int mtuBytes,
    int reads,
    long maxMessageBytes) {
  /** Queue-pair and sequence numbers have 24 bits. */
  static final int NUMBERS = 1 << 24;

  /** The attribute has one byte. */
  static final int MAX_READS = 255;

  private static final byte VERSION = 1;
  static final int BYTES = 40;

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .put(VERSION)
        .put((byte) gid.kind().code)
        .put(gid.toBytes())
        .putShort((short) lid)
        .put((byte) (routed ? 1 : 0))
        .putInt(queuePair)
        .putInt(psn)
        .putShort((short) mtuBytes)
        .put((byte) reads)
        .putLong(maxMessageBytes)
        .array();
  }

  static Endpoint fromBytes(byte[] bytes) {
    checkFormat(bytes, VERSION, BYTES);
    ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
    byte kind = in.get();
    Endpoint peer =
        new Endpoint(
            new Gid(
                Gid.Kind.of(kind).orElseThrow(() -> malformed("GID type " + kind)),
                in.getLong(),
                in.getLong()),
            Short.toUnsignedInt(in.getShort()),
            in.get() != 0,
            in.getInt(),
            in.getInt(),
            in.getShort(),
            Byte.toUnsignedInt(in.get()),
            in.getLong());
    if (!peer.isValid()) {
      throw malformed(peer.toString());
    }
    return peer;
  }

  /** Throws unless connection info is for reliable connections, in that version and length. */
  static void checkFormat(byte[] bytes, byte version, int length) {
    if (bytes.length > 0 && bytes[0] == EfaEndpoint.MARK) {
      throw EfaEndpoint.mismatch("EFA", "reliable connections");
    }
    if (bytes.length > 0 && bytes[0] != version) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "the peer's verbs connection info has version %d, and this node reads version %d; run the same Remora on both nodes"
              .formatted(bytes[0], version));
    }
    if (bytes.length != length) {
      throw malformed(bytes.length + " bytes in place of " + length);
    }
  }

  private boolean isValid() {
    return Integer.compareUnsigned(queuePair, NUMBERS) < 0
        && Integer.compareUnsigned(psn, NUMBERS) < 0
        && Mtu.bytes(Mtu.code(mtuBytes)) == mtuBytes
        && reads > 0
        && maxMessageBytes > 0;
  }

  static TransportException malformed(String what) {
    return new TransportException(
        Fault.INVALID, "the peer's verbs connection info is malformed: " + what);
  }
}
