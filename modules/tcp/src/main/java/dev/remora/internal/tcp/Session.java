package dev.remora.internal.tcp;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A passive end: waits for the holder of its ticket, checks the password, and then serves. Apart
 * from {@link PassiveEnd}'s methods, only the reactor's thread touches it.
 */
final class Session implements PassiveEnd, Reactor.Handler {
  /** The inbox that a session leads to, and who takes its messages. */
  record Inbox(ReceiveQueue receives, Arrivals arrivals) {}

  private record Connection(SelectionKey key, Conduit conduit) {}

  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);

  private final Reactor reactor;
  private final TcpSettings settings;
  private final GrantTable grants;
  private final Invitation invitation;
  private final Consumer<Session> onEnd;
  private final @Nullable Delivery delivery;
  private final Runnable prompt = this::prompt;
  private final ByteBuffer password = ByteBuffer.allocate(Invitation.SECRET_BYTES);
  private final ByteBuffer countersign;
  private @Nullable SocketChannel socket;
  private @Nullable Connection connection;
  private volatile @Nullable Responder responder;
  private Reactor.@Nullable Timer timer;
  private volatile boolean closed;
  private boolean releasing;

  Session(
      Reactor reactor,
      TcpSettings settings,
      GrantTable grants,
      Invitation invitation,
      @Nullable Inbox inbox,
      Consumer<Session> onEnd) {
    this.reactor = reactor;
    this.settings = settings;
    this.grants = grants;
    this.invitation = invitation;
    this.onEnd = onEnd;
    this.delivery =
        inbox == null
            ? null
            : new Delivery(inbox.receives, inbox.arrivals, () -> reactor.execute(prompt));
    this.countersign = Invitation.bytesOf(invitation.countersign());
  }

  @Override
  public byte[] answer() {
    return invitation.toBytes();
  }

  @Override
  public String state() {
    return closed ? "ERR" : responder == null ? "INIT" : "RTS";
  }

  @Override
  public boolean tryRelease() {
    if (!releasing) {
      releasing = true;
      reactor.execute(() -> onFailure("it was released"));
    }
    return closed;
  }

  /** Takes over the connection that showed the ticket. */
  void adopt(SelectionKey key, SocketChannel accepted) throws IOException {
    socket = accepted;
    key.attach(this);

    connection =
        new Connection(
            key, Conduit.of(accepted, settings.tls(), false, invitation.name(), invitation.port()));
    timer =
        reactor.after(settings.handshakeTimeout(), () -> onFailure("its handshake took too long"));
  }

  @Override
  public boolean onReady() throws IOException {
    Connection open = requireNonNull(connection);
    if (responder == null) {
      if (!handshake(open.conduit)) {
        boolean writes = open.conduit.hasUnsent() || !password.hasRemaining();
        open.key.interestOps(SelectionKey.OP_READ | (writes ? SelectionKey.OP_WRITE : 0));
        return false;
      }
      reactor.cancel(timer);
      timer = null;
      responder = new Responder(grants, delivery, open.conduit);
    }
    boolean more = responder.serve();
    open.key.interestOps(responder.interest());
    if (timer == null && responder.waitsForReceive()) {
      timer = reactor.after(PROBE_INTERVAL, this::probe);
    }
    reactor.stayAwake();
    return more;
  }

  private void probe() {
    timer = null;
    Responder serving = responder;
    if (serving != null && serving.waitsForReceive()) {
      serving.probe();
      prompt();
    }
  }

  private void prompt() {
    if (connection != null) {
      reactor.prompt(connection.key);
    }
  }

  private boolean handshake(Conduit conduit) throws IOException {
    if (password.hasRemaining()) {
      if (conduit.hasUnsent()) {
        conduit.write(new ByteBuffer[] {ByteBuffer.allocate(0)});
      }
      conduit.read(new ByteBuffer[] {password});
      if (password.hasRemaining()) {
        return false;
      }
      conduit.verifyPeer();
      if (!Invitation.matches(password, invitation.password())) {
        throw new ProtocolException("its password is wrong");
      }
    }
    conduit.write(new ByteBuffer[] {countersign});
    return !countersign.hasRemaining();
  }

  @Override
  public void onFailure(String why) {
    if (!closed) {
      Sockets.LOG.log(Level.DEBUG, () -> "A connection to " + invitation + " ends: " + why);

      reactor.cancel(timer);
      Sockets.close(socket);
      responder = null;
      connection = null;
      if (delivery != null) {
        delivery.cancel();
      }
      onEnd.accept(this);
      closed = true;
    }
  }
}
