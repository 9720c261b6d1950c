package dev.remora.internal.verbs.efa;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.Handshakes;
import java.nio.ByteBuffer;

/**
 * What one SRD end tells the other, as its offer or its answer.
 *
 * @param qkey random, so that a late request misses a newer queue pair with the same number
 * @param rdmaBytes the most bytes of one read or write
 * @param probeAddress with {@code probeKey}, a byte that a link's initiator may read to test the
 *     path
 */
public record EfaEndpoint(
    Gid gid, int queuePair, int qkey, long rdmaBytes, long probeAddress, int probeKey) {

  private static final byte VERSION = 2;
  private static final int BYTES = 46;

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .put(Handshakes.EFA_MARK)
        .put(VERSION)
        .put(gid.toBytes())
        .putInt(queuePair)
        .putInt(qkey)
        .putLong(rdmaBytes)
        .putLong(probeAddress)
        .putInt(probeKey)
        .array();
  }

  static EfaEndpoint fromBytes(byte[] bytes) {
    if (bytes.length > 1) {
      if (bytes[0] != Handshakes.EFA_MARK) {
        throw Handshakes.mismatch("reliable connections", "EFA");
      }
      Handshakes.requireVersion(bytes[1], VERSION);
    }
    Handshakes.requireLength(bytes, BYTES);
    ByteBuffer in = ByteBuffer.wrap(bytes).position(2);
    var peer =
        new EfaEndpoint(
            new Gid(Gid.Kind.INFINIBAND, in.getLong(), in.getLong()),
            in.getInt(),
            in.getInt(),
            in.getLong(),
            in.getLong(),
            in.getInt());
    if (Integer.compareUnsigned(peer.queuePair, Handshakes.NUMBERS) >= 0 || peer.rdmaBytes <= 0) {
      throw Handshakes.malformed(peer.toString());
    }
    return peer;
  }
}
