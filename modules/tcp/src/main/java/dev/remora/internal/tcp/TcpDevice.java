package dev.remora.internal.tcp;

import dev.remora.internal.tcp.connect.Dialer;
import dev.remora.internal.tcp.connect.Listener;
import dev.remora.internal.tcp.connect.Offer;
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
import org.jspecify.annotations.Nullable;

/** The device that works wherever Java does. */
public final class TcpDevice implements Device {
  private final TcpSettings settings;
  private final GrantTable grants;
  private final Reactor reactor;
  private final @Nullable Listener listener;
  private final Dialer dialer;

  private TcpDevice(
      TcpSettings settings, GrantTable grants, Reactor reactor, @Nullable Listener listener) {
    this.settings = settings;
    this.grants = grants;
    this.reactor = reactor;
    this.listener = listener;
    this.dialer = new Dialer(reactor, settings);
  }

  /** Starts to serve the grants of a table, or says why the listener could not be bound. */
  public static Availability open(TcpSettings settings, GrantTable grants) {
    Reactor reactor = null;
    String host = settings.host();
    try {
      reactor = new Reactor(settings.spin());
      Listener listener = host == null ? null : new Listener(reactor, settings, host);
      reactor.start();
      return new Availability.Available(new TcpDevice(settings, grants, reactor, listener));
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
    return "listening on " + address + (settings.tls() == null ? ", unencrypted" : ", with TLS");
  }

  /** Needs no registration: the target looks the grant up and pins it for each request. */
  @Override
  public Releasable register(Grant grant) {
    return () -> true;
  }

  @Override
  public PendingLink dial(int poller) {
    return dialer.link();
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    return dialer.channel();
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return listenerFor(Offer.fromBytes(offer), false).acceptLink(grants);
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    return listenerFor(Offer.fromBytes(offer), true).acceptChannel();
  }

  private Listener listenerFor(Offer offer, boolean channel) {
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
    return listener;
  }

  @Override
  public void close() {
    reactor.close();
  }
}
