package dev.remora.remoting.fault;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Stands before a node's Artery port on loopback, and can reset the connections to it. */
final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile int target;

  Relay() throws IOException {
    Thread.ofVirtual().start(this::acceptAll);
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Passes new connections on to that port. With zero, it resets them. */
  void passTo(int port) {
    target = port;
  }

  void cut() {
    sockets.forEach(this::reset);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private void acceptAll() {
    try {
      while (true) {
        connect(listener.accept());
      }
    } catch (IOException _) {
      // The run is over.
    }
  }

  private void connect(Socket outer) {
    int port = target;
    if (port == 0) {
      reset(outer);
      return;
    }
    try {
      var inner = new Socket(LOOPBACK, port);
      inner.setTcpNoDelay(true);
      sockets.addAll(List.of(outer, inner));
      Thread.ofVirtual().start(() -> pass(outer, inner));
      Thread.ofVirtual().start(() -> pass(inner, outer));
    } catch (IOException _) {
      reset(outer);
    }
  }

  private void pass(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException _) {
      // One end has gone, and the other must learn of it.
    }
    reset(from);
    reset(to);
  }

  private void reset(Socket socket) {
    sockets.remove(socket);
    try (socket) {
      socket.setSoLinger(true, 0);
    } catch (IOException _) {
      // It is closed already.
    }
  }
}
