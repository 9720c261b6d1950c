package dev.remora.internal.tcp.connect;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Follows an {@link Offer}, if the initiator has further addresses, wants several connections on
 * each link, or asks for a further rail.
 *
 * @param rail the rail to connect, whose pair of addresses the target works out
 * @param addresses the initiator's further addresses
 * @param connections how many rails the initiator wants for each pair of addresses
 */
public record RailOffer(int rail, List<InetAddress> addresses, int connections) {
  public static final int MOST_ADDRESSES = 15;
  public static final int MOST_CONNECTIONS = 8;

  private static final RailOffer NONE = new RailOffer(0, List.of(), 1);
  private static final int IPV6_BYTES = 16;

  public static RailOffer after(Offer offer, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).position(offer.toBytes().length);
    if (!in.hasRemaining()) {
      return NONE;
    }
    try {
      int rail = Byte.toUnsignedInt(in.get());
      List<InetAddress> addresses = new ArrayList<>();
      for (int left = Math.min(in.get(), MOST_ADDRESSES); left > 0; left--) {
        byte[] address = new byte[Byte.toUnsignedInt(in.get())];
        in.get(address);
        addresses.add(InetAddress.getByAddress(address));
      }
      int connections = in.hasRemaining() ? Byte.toUnsignedInt(in.get()) : 1;
      if (connections < 1 || connections > MOST_CONNECTIONS) {
        throw new TransportException(
            Fault.INVALID,
            "the peer asks for %d connections on each link, and not 1 to %d"
                .formatted(connections, MOST_CONNECTIONS));
      }
      return new RailOffer(rail, addresses, connections);
    } catch (BufferUnderflowException | UnknownHostException e) {
      throw new TransportException(
          Fault.INVALID, "the addresses in the peer's TCP offer are damaged", e);
    }
  }

  public byte[] appendTo(byte[] offer) {
    if (equals(NONE)) {
      return offer;
    }
    ByteBuffer out = ByteBuffer.allocate(offer.length + 3 + addresses.size() * (1 + IPV6_BYTES));
    out.put(offer).put((byte) rail).put((byte) addresses.size());
    addresses.stream()
        .map(InetAddress::getAddress)
        .forEach(it -> out.put((byte) it.length).put(it));
    if (connections != 1) {
      out.put((byte) connections);
    }
    return Arrays.copyOf(out.array(), out.position());
  }
}
