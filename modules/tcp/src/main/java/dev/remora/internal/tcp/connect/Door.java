package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.net.InetAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where an initiator is told to connect, for one rail.
 *
 * @param address a further address of the listener's node, or null for the advertised one
 * @param server gives the reactor that serves a link after its handshake, and may start it
 */
public record Door(
    Listener listener, @Nullable InetAddress address, RailAnswer rail, Supplier<Reactor> server) {
  /** Returns the target's end of a link, which a reactor serves once the peer has connected. */
  public PassiveEnd acceptLink(GrantTable grants) {
    return listener.acceptLink(grants, this);
  }

  /** Returns the target's end of a channel, which fails if the peer does not connect in time. */
  public AcceptedChannel acceptChannel() {
    return listener.acceptChannel(this);
  }
}
