package dev.remora.internal.tcp.io;

import dev.remora.internal.tcp.frames.ByteStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.StandardSocketOptions;
import java.nio.channels.Channel;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Socket options, streams and error texts that all connections share. */
public final class Sockets {
  public static final System.Logger LOG = System.getLogger("dev.remora.internal.tcp.TcpDevice");

  public static final String TRANSPORT = "tcp";
  public static final String DEVICE_CLOSED = "the device has been closed";

  private static final int KEEPALIVE_SECONDS = 60;

  private Sockets() {}

  public static void configure(SocketChannel socket) throws IOException {
    socket.configureBlocking(false);
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    // The system's first probe comes after two hours, long after a NAT has dropped an idle flow.
    if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    }
  }

  /** Wraps a connected socket. {@code host} and {@code port} are the target's. */
  public static ByteStream streamOf(
      SocketChannel socket, @Nullable Tls tls, boolean asClient, String host, int port)
      throws IOException {
    return tls == null ? new PlainStream(socket) : new TlsStream(socket, tls, asClient, host, port);
  }

  public static void close(@Nullable Channel channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LOG.log(Level.DEBUG, "closing a socket failed", e);
    }
  }

  public static String describe(Throwable thrown) {
    return Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
  }

  public static String show(String host, int port) {
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }
}
