package dev.remora.internal.shm;

import java.nio.ByteBuffer;

/** What a sender tells an inbox: the offer for its writes, and where to wake it. */
record InboxOffer(Offer lane, Bell.Address bell) {
  private static final int BYTES = Offer.BYTES + Bell.Address.BYTES;

  static InboxOffer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "offer to an inbox");
    return new InboxOffer(Offer.read(in), Bell.Address.read(in));
  }

  byte[] toBytes() {
    return Envelope.seal(BYTES, out -> bell.write(lane.write(out)));
  }
}
