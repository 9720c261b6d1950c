package dev.remora.internal.shm.ring;

import dev.remora.internal.shm.control.Bell;
import dev.remora.internal.shm.control.Envelope;
import dev.remora.internal.shm.control.Offer;
import java.nio.ByteBuffer;

/** What the dialer of a channel sends: who it is, and where to wake it. */
public record ChannelOffer(Offer offer, Bell.Address bell) {
  private static final int BYTES = Offer.BYTES + Bell.Address.BYTES;

  public static ChannelOffer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "offer of a channel");
    return new ChannelOffer(Offer.read(in), Bell.Address.read(in));
  }

  public byte[] toBytes() {
    return Envelope.seal(BYTES, out -> bell.write(offer.write(out)));
  }
}
