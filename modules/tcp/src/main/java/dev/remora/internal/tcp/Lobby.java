package dev.remora.internal.tcp;

import dev.remora.internal.transport.memory.GrantTable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The listener, and the connections that have not shown a ticket yet. Each gets 24 bytes of buffer
 * and a time limit. There is a place for each invited peer and some for strangers. When all are
 * taken the oldest goes, so strangers cannot lock peers out.
 */
final class Lobby implements Reactor.Handler {
  /** The system lowers it to its own limit. */
  private static final int BACKLOG = 65_535;

  private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(100);

  private final Reactor reactor;
  private final TcpSettings settings;
  private final ServerSocketChannel listener;
  private final SelectionKey key;
  private final int port;
  private final Map<UUID, Session> expected = new ConcurrentHashMap<>();
  private final LinkedHashSet<Stranger> strangers = new LinkedHashSet<>();

  /** Binds. The reactor has not started yet. */
  Lobby(Reactor reactor, TcpSettings settings, String host) throws IOException {
    this.reactor = reactor;
    this.settings = settings;
    listener = ServerSocketChannel.open();
    try {
      listener.bind(new InetSocketAddress(host, settings.port()), BACKLOG).configureBlocking(false);
      port = listener.socket().getLocalPort();
      key = reactor.register(listener, SelectionKey.OP_ACCEPT, this);
    } catch (IOException | RuntimeException e) {
      Sockets.close(listener);
      throw e;
    }
  }

  int port() {
    return port;
  }

  /** Makes a passive end, which one connection may claim. Any thread may call it. */
  Session invite(GrantTable grants, Session.@Nullable Inbox inbox, Consumer<Session> onEnd) {
    int advertised = settings.advertisedPort() == 0 ? port : settings.advertisedPort();
    String name = settings.tls() == null ? "" : settings.tls().ownName();
    var invitation = Invitation.random(settings.advertisedHost(), advertised, name);
    var session =
        new Session(
            reactor,
            settings,
            grants,
            invitation,
            inbox,
            ended -> {
              expected.remove(invitation.ticket());
              onEnd.accept(ended);
            });
    expected.put(invitation.ticket(), session);
    return session;
  }

  @Override
  public boolean onReady() {
    SocketChannel socket = null;
    try {
      socket = listener.accept();
      if (socket != null) {
        Sockets.configure(socket);
        strangers.add(new Stranger(socket));
      }
    } catch (IOException e) {
      // Out of descriptors, most likely. The listener stays ready, so trying at once would spin.
      Sockets.close(socket);
      key.interestOps(0);
      reactor.after(PAUSE_AFTER_ERROR, () -> key.interestOps(SelectionKey.OP_ACCEPT));
    }
    while (strangers.size() > settings.maxUnproven() + expected.size()) {
      strangers.getFirst().onFailure("too many wait");
    }
    return false;
  }

  @Override
  public void onFailure(String why) {
    Sockets.close(listener);
  }

  private final class Stranger implements Reactor.Handler {
    private final SocketChannel socket;
    private final ByteBuffer knock = ByteBuffer.allocate(Long.BYTES + Invitation.SECRET_BYTES);
    private final SelectionKey own;
    private final Reactor.Timer timer;

    Stranger(SocketChannel socket) throws IOException {
      this.socket = socket;
      own = reactor.register(socket, SelectionKey.OP_READ, this);
      timer = reactor.after(settings.handshakeTimeout(), () -> onFailure("too slow"));
    }

    @Override
    public boolean onReady() throws IOException {
      new PlainConduit(socket).read(new ByteBuffer[] {knock});
      if (knock.hasRemaining()) {
        return false;
      }
      Session session =
          knock.flip().getLong() == Invitation.MAGIC
              ? expected.remove(Invitation.get(knock))
              : null;
      if (session == null) {
        onFailure("no ticket");
        return false;
      }
      leave();
      session.adopt(own, socket);
      return true;
    }

    @Override
    public void onFailure(String why) {
      leave();
      Sockets.close(socket);
    }

    private void leave() {
      strangers.remove(this);
      reactor.cancel(timer);
    }
  }
}
