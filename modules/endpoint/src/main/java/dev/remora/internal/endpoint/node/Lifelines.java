package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Tells a node whose process has ended from one that is frozen or cut off. It keeps a TCP
 * connection to each node's port, and sends nothing on it. The node is dead if its host closes that
 * connection, and then refuses a new one.
 *
 * <p>A refusal alone proves nothing, because a firewall can give one for a living node.
 */
final class Lifelines {
  private static final Duration RETRY = Duration.ofMillis(200);

  /** A dying process may accept one more connection before its port closes. */
  private static final Duration DYING = Duration.ofSeconds(2);

  private final Duration patience;
  private final Consumer<NodeKey> onDead;
  private final Map<NodeKey, Thread> lines = new HashMap<>();

  /** {@code onDead} is called on another thread. */
  Lifelines(Duration patience, Consumer<NodeKey> onDead) {
    this.patience = patience;
    this.onDead = onDead;
  }

  void keepOnly(Set<NodeKey> nodes) {
    lines
        .entrySet()
        .removeIf(
            it -> {
              boolean ends = !nodes.contains(it.getKey());
              if (ends) {
                // That closes the socket of a virtual thread.
                it.getValue().interrupt();
              }
              return ends;
            });
    nodes.forEach(
        node -> lines.computeIfAbsent(node, _ -> Thread.ofVirtual().start(() -> watch(node))));
  }

  private void watch(NodeKey node) {
    long provenUntil = System.nanoTime();
    try {
      while (true) {
        try (Socket socket = HostPort.parse(node.address()).connect(patience)) {
          awaitClose(socket);
          provenUntil = System.nanoTime() + DYING.toNanos();
        } catch (IOException | Problem e) {
          if (HostPort.isRefusal(e) && System.nanoTime() - provenUntil < 0) {
            onDead.accept(node);
            return;
          }
        }
        Thread.sleep(RETRY);
      }
    } catch (InterruptedException unwatched) {
      // The node no longer matters.
    }
  }

  private static void awaitClose(Socket socket) {
    try {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (IOException reset) {
      // A reset ends it just as well.
    }
  }
}
