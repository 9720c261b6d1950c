package dev.remora.internal.shm;

import java.nio.ByteBuffer;

/**
 * What an initiator tells the owner.
 *
 * @param token comes back in the answer, so that a lane is used only by the process it was made for
 */
record Offer(Identity initiator, long token) {
  static final int BYTES = Identity.BYTES + Long.BYTES;

  static Offer fromBytes(byte[] bytes) {
    return read(Envelope.open(bytes, BYTES, "offer"));
  }

  static Offer read(ByteBuffer in) {
    return new Offer(Identity.read(in), in.getLong());
  }

  byte[] toBytes() {
    return Envelope.seal(BYTES, this::write);
  }

  ByteBuffer write(ByteBuffer out) {
    return initiator.write(out).putLong(token);
  }
}
