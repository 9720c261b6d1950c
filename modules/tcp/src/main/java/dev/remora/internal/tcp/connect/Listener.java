package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.io.PlainStream;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.tcp.io.TcpChannel;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.net.InetAddress;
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

/**
 * Accepts connections and reads their tickets. Until its ticket is known, a connection gets 24
 * bytes of buffer and a time limit. The limit on such connections is {@code max-unproven} plus one
 * for each expected peer. Beyond it the oldest is closed, so unknown clients cannot lock peers out.
 */
public final class Listener implements Reactor.Handler {
  /** The system lowers it to its own limit. */
  private static final int BACKLOG = 65_535;

  private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(100);

  private final Reactor reactor;
  private final TcpSettings settings;
  private final ServerSocketChannel listener;
  private final SelectionKey key;
  private final int port;
  private final Map<UUID, Admission> expected = new ConcurrentHashMap<>();
  private final LinkedHashSet<Unproven> unproven = new LinkedHashSet<>();

  /** Binds. The reactor has not started yet. */
  public Listener(Reactor reactor, TcpSettings settings, String host) throws IOException {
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

  Reactor reactor() {
    return reactor;
  }

  InetAddress address() {
    return listener.socket().getInetAddress();
  }

  public int port() {
    return port;
  }

  /** Issues a ticket for one connection, which {@code owner} gets. Any thread may call it. */
  Admission expect(Admission.Owner owner, Door door) {
    InetAddress other = door.address();
    String host = other == null ? settings.advertisedHost() : other.getHostAddress();
    int advertised =
        other != null || settings.advertisedPort() == 0 ? port : settings.advertisedPort();
    String name = settings.tls() == null ? "" : settings.tls().ownName();
    var info = ConnectionInfo.random(host, advertised, name);
    var admission =
        new Admission(reactor, settings, info, owner, () -> expected.remove(info.ticket()));
    expected.put(info.ticket(), admission);
    return admission;
  }

  PassiveEnd acceptLink(GrantTable grants, Door door) {
    return new PassiveLink(reactor, grants, door);
  }

  AcceptedChannel acceptChannel(Door door) {
    var channel = new TcpChannel();
    Admission admission =
        expect(
            new Admission.Owner() {
              @Override
              public void onProven(SelectionKey proven, ByteStream stream) {
                channel.connect(proven, stream);
              }

              @Override
              public void onClosed(String why) {
                channel.failUnconnected(why);
              }
            },
            door);
    channel.onClose(() -> reactor.execute(() -> admission.onFailure("the channel is closed")));
    reactor.execute(admission::limitWait);
    return new AcceptedChannel(channel, door.rail().appendTo(admission.answer()));
  }

  @Override
  public boolean onReady() {
    SocketChannel socket = null;
    try {
      socket = listener.accept();
      if (socket != null) {
        Sockets.configure(socket);
        unproven.add(new Unproven(socket));
      }
    } catch (IOException e) {
      // Out of descriptors, most likely. The listener stays ready, so trying at once would spin.
      Sockets.close(socket);
      key.interestOps(0);
      reactor.after(PAUSE_AFTER_ERROR, () -> key.interestOps(SelectionKey.OP_ACCEPT));
    }
    while (unproven.size() > settings.maxUnproven() + expected.size()) {
      unproven.getFirst().onFailure("too many connections have sent no ticket");
    }
    return false;
  }

  @Override
  public void onFailure(String why) {
    Sockets.close(listener);
    expected.values().forEach(admission -> admission.onFailure(why));
  }

  private final class Unproven implements Reactor.Handler {
    private final SocketChannel socket;
    private final ByteBuffer preamble =
        ByteBuffer.allocate(Long.BYTES + ConnectionInfo.SECRET_BYTES);
    private final SelectionKey own;
    private final Reactor.Timer timer;

    Unproven(SocketChannel socket) throws IOException {
      this.socket = socket;
      own = reactor.register(socket, SelectionKey.OP_READ, this);
      timer = reactor.after(settings.handshakeTimeout(), () -> onFailure("too slow"));
    }

    @Override
    public boolean onReady() throws IOException {
      new PlainStream(socket).read(new ByteBuffer[] {preamble});
      if (preamble.hasRemaining()) {
        return false;
      }
      Admission admission =
          preamble.flip().getLong() == ConnectionInfo.MAGIC
              ? expected.remove(ConnectionInfo.get(preamble))
              : null;
      if (admission == null) {
        onFailure("no ticket");
        return false;
      }
      leave();
      admission.adopt(own, socket);
      return true;
    }

    @Override
    public void onFailure(String why) {
      leave();
      Sockets.close(socket);
    }

    private void leave() {
      unproven.remove(this);
      reactor.cancel(timer);
    }
  }
}
