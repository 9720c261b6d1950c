package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.Function;

/**
 * The target's answer to an offer: where to connect, and three random values for one connection.
 *
 * @param name what the target's certificate is checked against
 * @param ticket is sent first and in the clear, so that an unknown client costs no TLS handshake
 * @param password authenticates the initiator, inside TLS if that is on
 * @param proof shows the initiator that it has reached the right listener
 */
public record ConnectionInfo(
    String host, int port, String name, UUID ticket, UUID password, UUID proof) {
  public static final int SECRET_BYTES = 16;

  /** "RMRA" and the protocol's version. Offers, answers and connections begin with it. */
  static final long MAGIC = 0x524D5241_00000002L;

  private static final int MAX_HOST_BYTES = 255;

  public static ConnectionInfo random(String host, int port, String name) {
    return new ConnectionInfo(
        host, port, name, UUID.randomUUID(), UUID.randomUUID(), UUID.randomUUID());
  }

  public static ConnectionInfo fromBytes(byte[] answer) {
    return parse(
        answer,
        in ->
            new ConnectionInfo(
                text(in), Short.toUnsignedInt(in.getShort()), text(in), get(in), get(in), get(in)));
  }

  public byte[] toBytes() {
    byte[] hostBytes = host.getBytes(StandardCharsets.UTF_8);
    byte[] nameBytes = name.getBytes(StandardCharsets.UTF_8);
    if (Math.max(hostBytes.length, nameBytes.length) > MAX_HOST_BYTES) {
      throw new TransportException(
          Fault.INVALID, "remora.tcp.advertised-host is too long for a host name");
    }
    ByteBuffer out =
        ByteBuffer.allocate(
            Long.BYTES + 2 + hostBytes.length + nameBytes.length + Short.BYTES + 3 * SECRET_BYTES);
    out.putLong(MAGIC).put((byte) hostBytes.length).put(hostBytes).putShort((short) port);
    out.put((byte) nameBytes.length).put(nameBytes);
    return put(put(put(out, ticket), password), proof).array();
  }

  /** The first bytes of a connection. */
  public ByteBuffer preamble() {
    return put(ByteBuffer.allocate(Long.BYTES + SECRET_BYTES).putLong(MAGIC), ticket).flip();
  }

  public static ByteBuffer bytesOf(UUID secret) {
    return put(ByteBuffer.allocate(SECRET_BYTES), secret).flip();
  }

  /** Compares in constant time. */
  static boolean matches(ByteBuffer received, UUID secret) {
    return ((received.getLong(0) ^ secret.getMostSignificantBits())
            | (received.getLong(Long.BYTES) ^ secret.getLeastSignificantBits()))
        == 0;
  }

  public static UUID get(ByteBuffer in) {
    return new UUID(in.getLong(), in.getLong());
  }

  private static ByteBuffer put(ByteBuffer out, UUID secret) {
    return out.putLong(secret.getMostSignificantBits()).putLong(secret.getLeastSignificantBits());
  }

  private static String text(ByteBuffer in) {
    byte[] bytes = new byte[Byte.toUnsignedInt(in.get())];
    in.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static <T> T parse(byte[] bytes, Function<ByteBuffer, T> body) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      if (in.getLong() == MAGIC) {
        return body.apply(in);
      }
    } catch (BufferUnderflowException e) {
      throw new TransportException(Fault.INVALID, "the peer's TCP connection info is cut short", e);
    }
    throw new TransportException(
        Fault.UNSUPPORTED,
        "the peer speaks another version of Remora's TCP protocol; run the same release on both"
            + " nodes");
  }

  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return Sockets.show(host, port);
  }
}
