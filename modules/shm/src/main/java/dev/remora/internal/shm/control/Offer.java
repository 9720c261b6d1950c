package dev.remora.internal.shm.control;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.nio.ByteBuffer;

/**
 * What an initiator tells the owner.
 *
 * @param token comes back in the answer, so that a lane is used only by the process it was made for
 */
public record Offer(Identity initiator, long token) {
  public static final int BYTES = Identity.BYTES + Long.BYTES;

  public static Offer fromBytes(byte[] bytes) {
    return read(Envelope.open(bytes, BYTES, "offer"));
  }

  public static Offer read(ByteBuffer in) {
    return new Offer(Identity.read(in), in.getLong());
  }

  /** Throws unless an answer's token is this offer's. */
  public void requireToken(long answered) {
    if (answered != token) {
      throw new TransportException(Fault.INVALID, "the peer's answer belongs to another offer");
    }
  }

  public byte[] toBytes() {
    return Envelope.seal(BYTES, this::write);
  }

  public ByteBuffer write(ByteBuffer out) {
    return initiator.write(out).putLong(token);
  }
}
