package dev.remora.internal.benchmarks.pair;

import dev.remora.RdmaConnection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.AddressFromURIString;

/** Nodes in a third JVM that are connected both ways to this JVM's node. Its methods block. */
final class IdlePeers {
  private final NodePair nodes;
  private final int count;
  private final Set<Address> addresses = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final ThreadCounts.Count threadsBefore = ThreadCounts.Count.now();
  private final Child child;
  private ThreadCounts.Count threadsAfter = threadsBefore;
  private volatile String lastWords = "it gave no reason";

  private IdlePeers(NodePair nodes, int count) {
    this.nodes = nodes;
    this.count = count;
    // The optimizing compiler would take a core long after the nodes have started.
    List<String> command = new ArrayList<>(Child.javaCommand(List.of("-XX:TieredStopAtLevel=1")));
    command.addAll(
        List.of(
            IdleNodes.class.getName(),
            nodes.transport(),
            "" + nodes.system().address(),
            "" + count));
    child = Child.start(command, this::onLine);
  }

  static IdlePeers connect(NodePair nodes, int count) {
    var peers = new IdlePeers(nodes, count);
    try {
      peers.connect();
      return peers;
    } catch (RuntimeException e) {
      peers.kill();
      throw e;
    }
  }

  private void connect() {
    child
        .exit()
        .thenAccept(
            status ->
                started.completeExceptionally(
                    new RunFailure(
                        "the idle peers' JVM exited with status " + status + ": " + lastWords)));
    nodes.await(started);
    addresses.forEach(address -> nodes.await(nodes.rdma().connect(address)));
    threadsAfter = ThreadCounts.Count.now();
  }

  int count() {
    return count;
  }

  ThreadCounts threads() {
    return new ThreadCounts(threadsBefore, threadsAfter);
  }

  void check() {
    Set<Address> lost = new HashSet<>(addresses);
    nodes.await(nodes.rdma().connections()).stream()
        .filter(RdmaConnection::isOutbound)
        .forEach(connection -> lost.remove(connection.peer()));
    if (!lost.isEmpty()) {
      throw new RunFailure(
          lost.size() + " of the " + count + " idle peers are no longer connected");
    }
  }

  /** For a node that goes on without them. */
  void disconnect() {
    try {
      addresses.forEach(address -> nodes.await(nodes.rdma().disconnect(address)));
    } finally {
      kill();
    }
  }

  void kill() {
    child.close();
  }

  private void onLine(String line) {
    if (line.startsWith(IdleNodes.CONNECTED)) {
      addresses.add(AddressFromURIString.parse(line.substring(IdleNodes.CONNECTED.length())));
      if (addresses.size() == count) {
        started.complete(null);
      }
    } else if (!line.isBlank() && !line.startsWith("\t")) {
      lastWords = line;
    }
  }
}
