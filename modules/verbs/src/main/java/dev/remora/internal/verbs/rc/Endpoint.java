package dev.remora.internal.verbs.rc;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.Handshakes;
import dev.remora.internal.verbs.core.Mtu;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one end of a connection tells the other, of one queue pair.
 *
 * @param routed whether this end must be addressed by its GID
 * @param psn the sequence number of the first packet that this end sends
 * @param reads the most RDMA reads that this end keeps in flight, or serves at once
 */
public record Endpoint(
    Gid gid,
    int lid,
    boolean routed,
    int queuePair,
    int psn,
    int mtuBytes,
    int reads,
    long maxMessageBytes) {

  private static final byte VERSION = 3;
  private static final int BYTES = 39;

  /** An offer or an answer: the version, and then the endpoints. */
  static byte[] toHandshake(List<Endpoint> endpoints) {
    ByteBuffer out = ByteBuffer.allocate(1 + endpoints.size() * BYTES).put(VERSION);
    endpoints.forEach(endpoint -> endpoint.writeTo(out));
    return out.array();
  }

  /** Throws unless the bytes are a handshake of this version with {@code count} valid endpoints. */
  static List<Endpoint> fromHandshake(byte[] bytes, int count) {
    if (bytes.length > 0) {
      if (bytes[0] == Handshakes.EFA_MARK) {
        throw Handshakes.mismatch("EFA", "reliable connections");
      }
      Handshakes.requireVersion(bytes[0], VERSION);
    }
    Handshakes.requireLength(bytes, 1 + count * BYTES);
    ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
    return Stream.generate(() -> readFrom(in)).limit(count).toList();
  }

  private void writeTo(ByteBuffer out) {
    out.put((byte) gid.kind().code)
        .put(gid.toBytes())
        .putShort((short) lid)
        .put((byte) (routed ? 1 : 0))
        .putInt(queuePair)
        .putInt(psn)
        .putShort((short) mtuBytes)
        .put((byte) reads)
        .putLong(maxMessageBytes);
  }

  private static Endpoint readFrom(ByteBuffer in) {
    byte kind = in.get();
    Endpoint peer =
        new Endpoint(
            new Gid(
                Gid.Kind.of(kind).orElseThrow(() -> Handshakes.malformed("GID type " + kind)),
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
      throw Handshakes.malformed(peer.toString());
    }
    return peer;
  }

  private boolean isValid() {
    return Integer.compareUnsigned(queuePair, Handshakes.NUMBERS) < 0
        && Integer.compareUnsigned(psn, Handshakes.NUMBERS) < 0
        && Mtu.bytes(Mtu.code(mtuBytes)) == mtuBytes
        && reads > 0
        && maxMessageBytes > 0;
  }
}
