package dev.remora.internal.shm.ring;

import dev.remora.internal.shm.control.Bell;
import dev.remora.internal.shm.control.Envelope;
import dev.remora.internal.shm.control.Identity;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * What the acceptor of a channel replies: who it is, where to wake it, and where the rings are.
 *
 * @param token the offer's
 */
public record ChannelAnswer(
    Identity acceptor, long token, Bell.Address bell, int ringFd, UUID ringNonce) {
  private static final int BYTES =
      Identity.BYTES + Bell.Address.BYTES + Integer.BYTES + 3 * Long.BYTES;

  public static ChannelAnswer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "answer to a channel");
    return new ChannelAnswer(
        Identity.read(in), in.getLong(), Bell.Address.read(in), in.getInt(), Envelope.readUuid(in));
  }

  public byte[] toBytes() {
    return Envelope.seal(BYTES, this::write);
  }

  private void write(ByteBuffer out) {
    bell.write(acceptor.write(out).putLong(token));
    Envelope.putUuid(out.putInt(ringFd), ringNonce);
  }
}
