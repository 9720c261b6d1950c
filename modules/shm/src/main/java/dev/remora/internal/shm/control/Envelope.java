package dev.remora.internal.shm.control;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Consumer;

/** The magic number and version that precede an {@link Offer} and an {@link Answer}. */
public final class Envelope {
  private static final int BYTES = Long.BYTES + Integer.BYTES;

  private Envelope() {}

  public static byte[] seal(int bodyBytes, Consumer<ByteBuffer> body) {
    byte[] bytes = new byte[BYTES + bodyBytes];
    body.accept(ByteBuffer.wrap(bytes).putLong(Header.MAGIC).putInt(Header.VERSION));
    return bytes;
  }

  /** Returns the body, which has exactly the given length. */
  public static ByteBuffer open(byte[] bytes, int bodyBytes, String what) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (bytes.length < BYTES || in.getLong() != Header.MAGIC) {
      throw malformed(bytes.length, what);
    }
    int version = in.getInt();
    if (version != Header.VERSION) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "the peer has version %d of the shared-memory protocol, and this node version %d"
              .formatted(version, Header.VERSION));
    }
    if (in.remaining() != bodyBytes) {
      throw malformed(bytes.length, what);
    }
    return in;
  }

  public static UUID readUuid(ByteBuffer in) {
    return new UUID(in.getLong(), in.getLong());
  }

  public static ByteBuffer putUuid(ByteBuffer out, UUID id) {
    return out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
  }

  static TransportException malformed(int length, String what) {
    return new TransportException(
        Fault.INVALID, "the peer's " + length + " bytes are no shared-memory " + what);
  }
}
