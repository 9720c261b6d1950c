package dev.remora.it;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** Stands in for NAT on loopback: passes connections on to another port, and keeps their bytes. */
final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  private final ServerSocket listener = new ServerSocket(0, 8, LOOPBACK);
  private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
  private final int innerPort = freePort();

  Relay() throws IOException {
    Thread.ofVirtual().start(this::acceptAll);
  }

  static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, LOOPBACK)) {
      return socket.getLocalPort();
    }
  }

  /** For the node behind the relay. */
  String settings() {
    return "remora.tcp { port = %d, advertised-port = %d }\n"
        .formatted(innerPort, listener.getLocalPort());
  }

  String seen() {
    return seen.toString(StandardCharsets.ISO_8859_1);
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket outer = listener.accept();
        Socket inner = new Socket(LOOPBACK, innerPort);
        Thread.ofVirtual().start(() -> pass(outer, inner));
        Thread.ofVirtual().start(() -> pass(inner, outer));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void pass(Socket from, Socket to) {
    byte[] bytes = new byte[8192];
    try (from;
        to) {
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        seen.write(bytes, 0, count);
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException closed) {
      // The other direction has ended.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
