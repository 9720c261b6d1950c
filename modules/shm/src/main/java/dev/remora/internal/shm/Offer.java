package dev.remora.internal.shm;

import java.nio.ByteBuffer;

/**
 * What an initiator tells the owner.
 *
 * @param token comes back in the answer, so that a lane is used only by the process it was made for
 */
record Offer(Identity initiator, long token) {
  private static final int BYTES = Identity.BYTES + Long.BYTES;

  static Offer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "offer");
    return new Offer(Identity.read(in), in.getLong());
  }

  byte[] toBytes() {
    return Envelope.seal(BYTES, out -> initiator.write(out).putLong(token));
  }
}
