package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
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
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The initiator's side of one handshake. Only the reactor's thread touches it.
 *
 * @param <T> the link or channel that the connection becomes
 */
public final class Dial<T> implements Reactor.Handler {
  private final Reactor reactor;
  private final TcpSettings settings;
  private final ConnectionInfo info;
  private final @Nullable InetAddress source;
  private final BiFunction<SelectionKey, ByteStream, T> carrier;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final ByteBuffer preamble;
  private final ByteBuffer password;
  private final ByteBuffer proof = ByteBuffer.allocate(ConnectionInfo.SECRET_BYTES);
  private @Nullable SocketChannel socket;
  private @Nullable SelectionKey key;
  private @Nullable ByteStream stream;
  private Reactor.@Nullable Timer timer;
  private boolean timedOut;

  Dial(
      Reactor reactor,
      TcpSettings settings,
      ConnectionInfo info,
      @Nullable InetAddress source,
      BiFunction<SelectionKey, ByteStream, T> carrier) {
    this.carrier = carrier;
    this.reactor = reactor;
    this.settings = settings;
    this.info = info;
    this.source = source;
    this.preamble = info.preamble();
    this.password = ConnectionInfo.bytesOf(info.password());
  }

  CompletionStage<T> result() {
    return result;
  }

  String listener() {
    return info.toString();
  }

  boolean hasTimedOut() {
    return timedOut;
  }

  void start() {
    if (reactor.isClosing()) {
      onFailure(Sockets.DEVICE_CLOSED);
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
      connect(InetAddress.ofLiteral(info.host()));
    } catch (IllegalArgumentException notALiteral) {
      // The JDK can look up a name only by blocking.
      Thread.ofVirtual().name("remora-tcp-lookup").start(this::lookUp);
    }
  }

  void abort() {
    if (!result.isDone()) {
      onFailure("it was given up");
    }
  }

  private void lookUp() {
    try {
      // The first address, which is the one that the listener has bound if it used the name.
      InetAddress address = InetAddress.getAllByName(info.host())[0];
      reactor.execute(() -> connect(address));
    } catch (UnknownHostException e) {
      reactor.execute(() -> onFailure("the host name is unknown"));
    }
  }

  private void connect(InetAddress address) {
    if (result.isDone()) {
      return;
    }
    try {
      socket = SocketChannel.open();
      Sockets.configure(socket);
      if (source != null) {
        socket.bind(new InetSocketAddress(source, 0));
      }
      key = reactor.register(socket, SelectionKey.OP_CONNECT, this);
      socket.connect(new InetSocketAddress(address, info.port()));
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
    if (preamble.hasRemaining()) {
      open.write(preamble);
      own.interestOps(SelectionKey.OP_WRITE);
      return false;
    }
    if (stream == null) {
      stream = Sockets.streamOf(open, settings.tls(), true, info.name(), info.port());
    }
    stream.write(new ByteBuffer[] {password});
    if (!password.hasRemaining()) {
      stream.read(new ByteBuffer[] {proof});
    }
    if (proof.hasRemaining()) {
      own.interestOps(SelectionKey.OP_READ | (stream.hasUnsent() ? SelectionKey.OP_WRITE : 0));
      return false;
    }
    stream.verifyPeer();
    if (!ConnectionInfo.matches(proof, info.proof())) {
      throw new ProtocolException("something else listens there");
    }
    reactor.cancel(timer);
    result.complete(carrier.apply(own, stream));
    return false;
  }

  @Override
  public void onFailure(String why) {
    reactor.cancel(timer);
    Sockets.close(socket);
    result.completeExceptionally(
        new TransportException(
            Fault.UNREACHABLE,
            "connecting to %s%s failed (%s); check the firewall and the peer's remora.tcp settings"
                .formatted(info, settings.tls() == null ? "" : " with TLS", why)));
  }
}
