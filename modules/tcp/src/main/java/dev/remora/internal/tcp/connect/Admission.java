package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one handshake: waits for the holder of a ticket, checks its password, and
 * hands the connection to an {@link Owner}. Apart from {@link #answer}, only the reactor's thread
 * calls it.
 */
public final class Admission implements Reactor.Handler {
  /** The link or channel that the connection is for. */
  interface Owner {
    /** Takes over the connection, and attaches its own handler to the key. */
    void onProven(SelectionKey key, ByteStream stream);

    /**
     * The ticket is void, and the socket, if there was one, is closed, unless the owner has taken
     * it with {@link #letGo}. Called once.
     */
    void onClosed(String why);
  }

  private final Reactor reactor;
  private final TcpSettings settings;
  private final ConnectionInfo info;
  private final Owner owner;
  private final Runnable voidTicket;
  private final ByteBuffer password = ByteBuffer.allocate(ConnectionInfo.SECRET_BYTES);
  private final ByteBuffer proof;
  private @Nullable SelectionKey key;
  private @Nullable ByteStream stream;
  private Reactor.@Nullable Timer timer;
  private boolean closed;

  Admission(
      Reactor reactor,
      TcpSettings settings,
      ConnectionInfo info,
      Owner owner,
      Runnable voidTicket) {
    this.reactor = reactor;
    this.settings = settings;
    this.info = info;
    this.owner = owner;
    this.voidTicket = voidTicket;
    this.proof = ConnectionInfo.bytesOf(info.proof());
  }

  byte[] answer() {
    return info.toBytes();
  }

  /** Limits the wait for the ticket: one timeout for the answer to travel, and one for the dial. */
  void limitWait() {
    Duration limit = settings.handshakeTimeout().multipliedBy(2);
    if (reactor.isClosing()) {
      onFailure(Sockets.DEVICE_CLOSED);
    } else if (key == null && !closed) {
      failAfter(
          limit,
          "the peer did not connect to %s within %d ms; check the firewall and remora.tcp.advertised-host"
              .formatted(info, limit.toMillis()));
    }
  }

  /** Takes over the connection that has sent the ticket. */
  void adopt(SelectionKey accepted, SocketChannel socket) throws IOException {
    key = accepted;
    accepted.attach(this);
    stream = Sockets.streamOf(socket, settings.tls(), false, info.name(), info.port());
    failAfter(settings.handshakeTimeout(), "the peer's handshake took too long");
  }

  /** Takes the proven socket off this reactor. From now on the owner must close it. */
  void letGo() {
    requireNonNull(key).cancel();
    key = null;
  }

  private void failAfter(Duration limit, String why) {
    reactor.cancel(timer);
    timer = reactor.after(limit, () -> onFailure(why));
  }

  @Override
  public boolean onReady() throws IOException {
    SelectionKey own = requireNonNull(key);
    ByteStream open = requireNonNull(stream);
    if (!handshake(open)) {
      boolean writes = open.hasUnsent() || !password.hasRemaining();
      own.interestOps(SelectionKey.OP_READ | (writes ? SelectionKey.OP_WRITE : 0));
      return false;
    }
    reactor.cancel(timer);
    timer = null;
    stream = null;
    owner.onProven(own, open);
    // TLS may have read ahead, so the owner's handler gets a turn without an event.
    return true;
  }

  private boolean handshake(ByteStream open) throws IOException {
    if (password.hasRemaining()) {
      if (open.hasUnsent()) {
        open.write(new ByteBuffer[] {ByteBuffer.allocate(0)});
      }
      open.read(new ByteBuffer[] {password});
      if (password.hasRemaining()) {
        return false;
      }
      open.verifyPeer();
      if (!ConnectionInfo.matches(password, info.password())) {
        throw new ProtocolException("the peer's password is wrong");
      }
    }
    open.write(new ByteBuffer[] {proof});
    return !proof.hasRemaining();
  }

  /** Also closes a connection that its owner has taken over. */
  @Override
  public void onFailure(String why) {
    if (!closed) {
      closed = true;
      Sockets.LOG.log(Level.DEBUG, () -> "A connection to " + info + " ends: " + why);
      reactor.cancel(timer);
      Sockets.close(key == null ? null : key.channel());
      stream = null;
      voidTicket.run();
      owner.onClosed(why);
    }
  }
}
