package dev.remora.internal.tcp;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The device that works wherever Java does. */
public final class TcpDevice implements Device {
  static final String TRANSPORT = "tcp";

  private final TcpSettings settings;
  private final GrantTable grants;
  private final Reactor reactor;
  private final @Nullable Lobby lobby;
  private final DialQueue dials;

  private TcpDevice(
      TcpSettings settings, GrantTable grants, Reactor reactor, @Nullable Lobby lobby) {
    this.settings = settings;
    this.grants = grants;
    this.reactor = reactor;
    this.lobby = lobby;
    this.dials = new DialQueue(settings.tls() != null);
  }

  /** Starts to serve the grants of a table, or says why the listener could not be bound. */
  public static Availability open(TcpSettings settings, GrantTable grants) {
    Reactor reactor = null;
    String host = settings.host();
    try {
      reactor = new Reactor(settings.spin());
      Lobby lobby = host == null ? null : new Lobby(reactor, settings, host);
      reactor.start();
      return new Availability.Available(new TcpDevice(settings, grants, reactor, lobby));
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
    return TRANSPORT;
  }

  @Override
  public String description() {
    if (lobby == null) {
      return "no listener";
    }
    String address = Sockets.show(String.valueOf(settings.host()), lobby.port());
    return "listening on " + address + (settings.tls() == null ? ", unencrypted" : ", with TLS");
  }

  /**
   * The target looks each grant up and holds it as a local user does, so there is nothing to do.
   */
  @Override
  public Releasable register(Grant grant) {
    return () -> true;
  }

  @Override
  public PendingLink dial() {
    return new PendingLink() {
      @Override
      public byte[] offer() {
        return Invitation.offer(settings.tls() != null);
      }

      @Override
      public CompletionStage<Link> connect(byte[] answer) {
        return CompletableFuture.completedStage(answer)
            .thenCompose(bytes -> follow(Invitation.fromBytes(bytes)));
      }

      @Override
      public void close() {}
    };
  }

  private CompletionStage<Link> follow(Invitation invitation) {
    var dial = new Dial(reactor, settings, invitation);
    reactor.execute(() -> dials.add(dial));
    return dial.link();
  }

  @Override
  public PendingLink dialInbox() {
    return dial();
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return invite(offer, null, _ -> {});
  }

  @Override
  public Inlet openInlet(ReceiveQueue receives) {
    return new TcpInlet(this, reactor, receives);
  }

  /** Any thread may call it. {@code onEnd} runs on the reactor's. */
  Session invite(byte[] offer, Session.@Nullable Inbox inbox, Consumer<Session> onEnd) {
    if (Invitation.offersTls(offer) != (settings.tls() != null)) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "one node uses TLS and the other does not; give both the same"
              + " pekko.remote.artery.transport");
    }
    if (lobby == null) {
      throw new TransportException(Fault.UNSUPPORTED, "this node has no listener");
    }
    return lobby.invite(grants, inbox, onEnd);
  }

  @Override
  public void close() {
    reactor.close();
  }
}
