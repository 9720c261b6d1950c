package dev.remora.internal.tcp;

import dev.remora.internal.tcp.connect.Dialer;
import dev.remora.internal.tcp.connect.Door;
import dev.remora.internal.tcp.connect.Listeners;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.connect.RailOffer;
import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The device that works wherever Java does. */
public final class TcpDevice implements Device {
  private final TcpSettings settings;
  private final GrantTable grants;
  private final Reactor reactor;
  private final @Nullable Listeners listener;
  private final Dialer dialer;

  private TcpDevice(
      TcpSettings settings,
      int connectionsPerLink,
      GrantTable grants,
      Reactor reactor,
      @Nullable Listeners listener) {
    this.settings = settings;
    this.grants = grants;
    this.reactor = reactor;
    this.listener = listener;
    this.dialer =
        new Dialer(
            reactor,
            settings,
            listener == null ? List.of() : listener.otherAddresses(),
            connectionsPerLink);
  }

  /** Starts to serve the grants of a table, or says why the listener could not be bound. */
  public static Availability open(TcpSettings settings, GrantTable grants) {
    return open(settings, List.of(), 1, grants);
  }

  /**
   * As the other, with further addresses to listen on and to send from, and with the number of
   * connections that this node opens on each link.
   */
  public static Availability open(
      TcpSettings settings, List<String> otherHosts, int connectionsPerLink, GrantTable grants) {
    Reactor reactor = null;
    String host = settings.host();
    try {
      reactor = new Reactor(settings.spin());
      Listeners listener = host == null ? null : new Listeners(reactor, settings, host, otherHosts);
      reactor.start();
      return new Availability.Available(
          new TcpDevice(settings, connectionsPerLink, grants, reactor, listener));
    } catch (IOException | RuntimeException e) {
      if (reactor != null) {
        reactor.start();
        reactor.close();
      }
      return new Availability.Missing(
          "cannot listen on %s (%s); set remora.tcp.host and remora.tcp.port"
              .formatted(Sockets.show(String.valueOf(host), settings.port()), Sockets.describe(e)));
    }
  }

  @Override
  public String transport() {
    return Sockets.TRANSPORT;
  }

  @Override
  public String description() {
    if (listener == null) {
      return "no listener";
    }
    String address = Sockets.show(String.valueOf(settings.host()), listener.port());
    String others =
        listener.describeOthers().stream().map(it -> " and " + it).collect(Collectors.joining());
    return "listening on "
        + address
        + others
        + (settings.tls() == null ? ", unencrypted" : ", with TLS");
  }

  /** Needs no registration: the target looks the grant up and pins it for each request. */
  @Override
  public Releasable register(Grant grant) {
    return () -> true;
  }

  @Override
  public PendingLink dial(int poller) {
    return dial(poller, 0);
  }

  @Override
  public PendingLink dial(int poller, int rail) {
    return dialer.link(rail);
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    return dialChannel(poller, 0);
  }

  @Override
  public Pending<Channel> dialChannel(int poller, int rail) {
    return dialer.channel(rail);
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return doorFor(offer, false).acceptLink(grants);
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    return doorFor(offer, true).acceptChannel();
  }

  private Door doorFor(byte[] bytes, boolean channel) {
    Offer offer = Offer.fromBytes(bytes);
    if (offer.channel() != channel) {
      throw new TransportException(
          Fault.INVALID, "the peer's offer is not for a " + (channel ? "channel" : "link"));
    }
    if (offer.tls() != (settings.tls() != null)) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "one node uses TLS and the other does not; give both the same"
              + " pekko.remote.artery.transport");
    }
    if (listener == null) {
      throw new TransportException(Fault.UNSUPPORTED, "this node has no listener");
    }
    return listener.doorFor(RailOffer.after(offer, bytes));
  }

  @Override
  public void close() {
    if (listener != null) {
      listener.close();
    }
    reactor.close();
  }
}
