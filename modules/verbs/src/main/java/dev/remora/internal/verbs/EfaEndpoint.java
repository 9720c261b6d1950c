package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.nio.ByteBuffer;

/**
 * What one SRD end tells the other, as its offer or its answer.
 *
 * @param qkey random, so that a late request misses a newer queue pair with the same number
 * @param rdmaBytes the most bytes of one read or write
 * @param probeAddress with {@code probeKey}, a byte that the peer may read to test the path
 * @param inboxBytes the longest message of this end's inbox, or {@link #NO_INBOX}
 */
record EfaEndpoint(
    Gid gid,
    int queuePair,
    int qkey,
    long rdmaBytes,
    long probeAddress,
    int probeKey,
    int inboxBytes) {
  static final int NO_INBOX = -1;

  /** Stands where an {@link Endpoint} has its version. */
  static final byte MARK = (byte) 0xef;

  private static final byte VERSION = 1;
  private static final int BYTES = 50;

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .put(MARK)
        .put(VERSION)
        .put(gid.toBytes())
        .putInt(queuePair)
        .putInt(qkey)
        .putLong(rdmaBytes)
        .putLong(probeAddress)
        .putInt(probeKey)
        .putInt(inboxBytes)
        .array();
  }

  static EfaEndpoint fromBytes(byte[] bytes) {
    if (bytes.length >= Endpoint.BYTES && bytes[0] != MARK) {
      throw mismatch("reliable connections", "EFA");
    }
    if (bytes.length != BYTES || bytes[1] != VERSION) {
      throw Endpoint.malformed(
          "it is not version " + VERSION + " of EFA's; run the same Remora on both nodes");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes).position(2);
    var peer =
        new EfaEndpoint(
            new Gid(Gid.Kind.INFINIBAND, in.getLong(), in.getLong()),
            in.getInt(),
            in.getInt(),
            in.getLong(),
            in.getLong(),
            in.getInt(),
            in.getInt());
    if (Integer.compareUnsigned(peer.queuePair, Endpoint.NUMBERS) >= 0 || peer.rdmaBytes <= 0) {
      throw Endpoint.malformed(peer.toString());
    }
    return peer;
  }

  static TransportException mismatch(String theirs, String ours) {
    return new TransportException(
        Fault.UNSUPPORTED,
        "the peer's verbs use %s and this node's use %s, which cannot talk to each other; use another transport between them"
            .formatted(theirs, ours));
  }
}
