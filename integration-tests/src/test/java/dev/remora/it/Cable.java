package dev.remora.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** A relay on loopback for all connections of one path, which a test can slow, hold or break. */
final class Cable implements AutoCloseable {
  private static final int READ_BYTES = 32 << 10;
  private static final CompletableFuture<Void> OPEN = CompletableFuture.completedFuture(null);

  private record Destination(InetSocketAddress address, boolean link) {}

  /** The bytes that have been passed on, both ways, for links and for channels. */
  final AtomicLong linkBytes = new AtomicLong();

  final AtomicLong channelBytes = new AtomicLong();

  /** Is given the size of each read from a link, before those bytes are passed on or held. */
  volatile IntConsumer onLinkBytes = _ -> {};

  /** Zero for no limit. */
  volatile long bytesPerSecond;

  private final Map<Destination, ServerSocket> listeners = new ConcurrentHashMap<>();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private volatile CompletableFuture<Void> requests = OPEN;
  private volatile CompletableFuture<Void> replies = OPEN;
  private volatile boolean refuses;

  /** The port, on the same host, that leads to that address through this cable. */
  int portFor(InetSocketAddress address, boolean link) {
    return listeners.computeIfAbsent(new Destination(address, link), this::listen).getLocalPort();
  }

  /**
   * Goes silent. What is sent meanwhile arrives after {@link #restore}, even if its sender left.
   */
  synchronized void hold() {
    requests = requests.isDone() ? new CompletableFuture<>() : requests;
    holdReplies();
  }

  synchronized void holdReplies() {
    replies = replies.isDone() ? new CompletableFuture<>() : replies;
  }

  /** Resets each new connection until {@link #restore}. */
  void refuse() {
    refuses = true;
  }

  /** Resets both ends of each connection, and refuses new ones. */
  void breakOff() {
    refuse();
    resetInitiator();
    connections.forEach(it -> reset(it.target));
  }

  /** Resets only the initiator's ends, as a firewall may. The target notices nothing. */
  void resetInitiator() {
    connections.forEach(it -> reset(it.initiator));
  }

  /** Resets the initiator's end of the link, and leaves the channels. */
  void resetLink() {
    connections.stream().filter(it -> it.link).forEach(it -> reset(it.initiator));
  }

  /** Completes when the present links have delivered all that they held, and have ended. */
  CompletableFuture<Void> whenLinksEnd() {
    return CompletableFuture.allOf(
        connections.stream()
            .filter(it -> it.link)
            .map(it -> it.ended)
            .toArray(CompletableFuture<?>[]::new));
  }

  long openLinks() {
    return connections.stream().filter(it -> it.link).count();
  }

  int openConnections() {
    return connections.size();
  }

  synchronized void restore() {
    refuses = false;
    requests.complete(null);
    replies.complete(null);
  }

  @Override
  public void close() throws IOException {
    restore();
    breakOff();
    for (ServerSocket listener : List.copyOf(listeners.values())) {
      listener.close();
    }
  }

  private ServerSocket listen(Destination to) {
    try {
      var listener = new ServerSocket(0, 64, to.address.getAddress());
      Thread.ofVirtual().start(() -> acceptAll(listener, to));
      return listener;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void acceptAll(ServerSocket listener, Destination to) {
    while (!listener.isClosed()) {
      try {
        new Connection(listener.accept(), to.link).start(to.address);
      } catch (IOException closed) {
        // The test is over.
      }
    }
  }

  private static void reset(Socket socket) {
    try (socket) {
      socket.setSoLinger(true, 0);
    } catch (IOException closed) {
      // It has ended already.
    }
  }

  private final class Connection {
    final Socket initiator;
    final Socket target = new Socket();
    final boolean link;
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicInteger directions = new AtomicInteger(2);

    Connection(Socket initiator, boolean link) {
      this.initiator = initiator;
      this.link = link;
    }

    void start(InetSocketAddress address) {
      connections.add(this);
      try {
        if (refuses) {
          throw new IOException("the cable is broken");
        }
        target.connect(address);
        target.setTcpNoDelay(true);
        initiator.setTcpNoDelay(true);
        Thread.ofVirtual().start(() -> pass(initiator, target));
        Thread.ofVirtual().start(() -> pass(target, initiator));
      } catch (IOException refused) {
        end();
      }
    }

    private void pass(Socket from, Socket to) {
      byte[] bytes = new byte[link ? READ_BYTES : 4096];
      for (int count; (count = read(from, bytes)) > 0; ) {
        if (link) {
          onLinkBytes.accept(count);
        }
        awaitPassage(to);
        long rate = bytesPerSecond;
        if (rate > 0) {
          LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(count) / rate);
        }
        (link ? linkBytes : channelBytes).addAndGet(count);
        try {
          to.getOutputStream().write(bytes, 0, count);
        } catch (IOException gone) {
          // The other direction may still hold bytes, which closing would lose.
        }
      }
      awaitPassage(to);
      try {
        to.shutdownOutput();
      } catch (IOException gone) {
        // It needs no telling.
      }
      if (directions.decrementAndGet() == 0) {
        end();
      }
    }

    private void awaitPassage(Socket to) {
      (to.equals(target) ? requests : replies).join();
    }

    private static int read(Socket from, byte[] bytes) {
      try {
        return from.getInputStream().read(bytes);
      } catch (IOException reset) {
        return -1;
      }
    }

    private void end() {
      reset(initiator);
      reset(target);
      connections.remove(this);
      ended.complete(null);
    }
  }
}
