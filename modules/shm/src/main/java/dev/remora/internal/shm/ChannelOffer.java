package dev.remora.internal.shm;

import java.nio.ByteBuffer;

/** What the dialer of a channel sends: who it is, and where to wake it. */
record ChannelOffer(Offer offer, Bell.Address bell) {
  private static final int BYTES = Offer.BYTES + Bell.Address.BYTES;

  static ChannelOffer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "offer of a channel");
    return new ChannelOffer(Offer.read(in), Bell.Address.read(in));
  }

  byte[] toBytes() {
    return Envelope.seal(BYTES, out -> bell.write(offer.write(out)));
  }
}
