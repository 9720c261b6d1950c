package dev.remora.internal.tcp;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One try to follow an invitation. Only the reactor's thread touches it. */
final class Dial implements Reactor.Handler {
  private final Reactor reactor;
  private final TcpSettings settings;
  private final Invitation invitation;
  private final CompletableFuture<Link> link = new CompletableFuture<>();
  private final ByteBuffer knock;
  private final ByteBuffer password;
  private final ByteBuffer countersign = ByteBuffer.allocate(Invitation.SECRET_BYTES);
  private @Nullable SocketChannel socket;
  private @Nullable SelectionKey key;
  private @Nullable Conduit conduit;
  private Reactor.@Nullable Timer timer;
  private boolean timedOut;

  Dial(Reactor reactor, TcpSettings settings, Invitation invitation) {
    this.reactor = reactor;
    this.settings = settings;
    this.invitation = invitation;
    this.knock = invitation.knock();
    this.password = Invitation.bytesOf(invitation.password());
  }

  CompletionStage<Link> link() {
    return link;
  }

  String listener() {
    return invitation.toString();
  }

  boolean hasTimedOut() {
    return timedOut;
  }

  void start() {
    if (reactor.isClosing()) {
      onFailure("the device has been closed");
      return;
    }
    Duration limit = settings.handshakeTimeout();
    timer =
        reactor.after(
            limit,
            () -> {
              timedOut = true;
              onFailure("no handshake within " + limit.toMillis() + " ms");
            });
    try {
      connect(InetAddress.ofLiteral(invitation.host()));
    } catch (IllegalArgumentException notALiteral) {
      // The JDK can look up a name only by blocking.
      Thread.ofVirtual().name("remora-tcp-lookup").start(this::lookUp);
    }
  }

  private void lookUp() {
    try {
      // The first address, which is the one that the listener has bound if it used the name.
      InetAddress address = InetAddress.getAllByName(invitation.host())[0];
      reactor.execute(() -> connect(address));
    } catch (UnknownHostException e) {
      reactor.execute(() -> onFailure("the host name is unknown"));
    }
  }

  private void connect(InetAddress address) {
    if (link.isDone()) {
      return;
    }
    try {
      socket = SocketChannel.open();
      Sockets.configure(socket);
      key = reactor.register(socket, SelectionKey.OP_CONNECT, this);
      socket.connect(new InetSocketAddress(address, invitation.port()));
      reactor.prompt(key);
    } catch (IOException | RuntimeException e) {
      onFailure(Sockets.describe(e));
    }
  }

  @Override
  public boolean onReady() throws IOException {
    SocketChannel open = requireNonNull(socket);
    SelectionKey own = requireNonNull(key);
    if (!open.finishConnect()) {
      return false;
    }
    if (knock.hasRemaining()) {
      open.write(knock);
      own.interestOps(SelectionKey.OP_WRITE);
      return false;
    }
    if (conduit == null) {
      conduit = Conduit.of(open, settings.tls(), true, invitation.name(), invitation.port());
    }
    conduit.write(new ByteBuffer[] {password});
    if (!password.hasRemaining()) {
      conduit.read(new ByteBuffer[] {countersign});
    }
    if (countersign.hasRemaining()) {
      own.interestOps(SelectionKey.OP_READ | (conduit.hasUnsent() ? SelectionKey.OP_WRITE : 0));
      return false;
    }
    conduit.verifyPeer();
    if (!Invitation.matches(countersign, invitation.countersign())) {
      throw new ProtocolException("something else listens there");
    }
    reactor.cancel(timer);
    link.complete(new TcpLink(own, conduit, settings.windowBytes()));
    return false;
  }

  @Override
  public void onFailure(String why) {
    reactor.cancel(timer);
    Sockets.close(socket);
    link.completeExceptionally(
        new TransportException(
            Fault.UNREACHABLE,
            "connecting to %s%s failed (%s); check the firewall and the peer's remora.tcp settings"
                .formatted(invitation, settings.tls() == null ? "" : " with TLS", why)));
  }
}
