package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;

/** What the offers and answers of all kinds of queue pair have in common. */
public final class Handshakes {
  /** The first byte on EFA. On reliable connections the first byte is a version. */
  public static final byte EFA_MARK = (byte) 0xef;

  /** Queue-pair and sequence numbers have 24 bits. */
  public static final int NUMBERS = 1 << 24;

  private Handshakes() {}

  public static void requireVersion(byte theirs, byte ours) {
    if (theirs != ours) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "the peer's verbs connection info has version %d, and this node reads version %d; run the same Remora on both nodes"
              .formatted(theirs, ours));
    }
  }

  public static void requireLength(byte[] bytes, int length) {
    if (bytes.length != length) {
      throw malformed(bytes.length + " bytes in place of " + length);
    }
  }

  public static TransportException mismatch(String theirs, String ours) {
    return new TransportException(
        Fault.UNSUPPORTED,
        "the peer's verbs use %s and this node's use %s, which cannot talk to each other; use another transport between them"
            .formatted(theirs, ours));
  }

  public static TransportException malformed(String what) {
    return new TransportException(
        Fault.INVALID, "the peer's verbs connection info is malformed: " + what);
  }
}
