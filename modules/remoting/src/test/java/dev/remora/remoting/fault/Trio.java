package dev.remora.remoting.fault;

import dev.remora.remoting.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three node JVMs in one cluster, each behind a relay. All send to all. */
final class Trio implements AutoCloseable {
  static final int SIZE = 3;

  private final String transport;
  private final long seed;
  private final Path logs;
  private final Queue<String> violations = new ConcurrentLinkedQueue<>();
  private final List<Relay> relays = new ArrayList<>();
  private final Child[] children = new Child[SIZE];
  private final int[] ports = new int[SIZE];
  private Counts ofTheKilled = Counts.ZERO;
  private int incarnations;

  Trio(String transport, long seed, Path logs) {
    this.transport = transport;
    this.seed = seed;
    this.logs = logs;
  }

  void start() throws IOException, InterruptedException {
    for (int i = 0; i < SIZE; i++) {
      relays.add(new Relay());
    }
    for (int i = 0; i < SIZE; i++) {
      launch(i, List.of(address(0)));
    }
    askAll("join");
    askAll("artery");
    for (int i = 0; i < SIZE; i++) {
      children[i].ask("send " + i);
    }
  }

  Child child(int node) {
    return children[node];
  }

  /** Returns the sum over all nodes that there have been. */
  Counts askAll(String command) throws IOException, InterruptedException {
    for (Child child : children) {
      child.tell(command);
    }
    Counts sum = ofTheKilled;
    for (Child child : children) {
      sum = sum.plus(child.awaitAnswer());
    }
    return sum;
  }

  /** Resets Artery's connections to a node, and refuses new ones. */
  void cutArtery(int node) {
    relays.get(node).passTo(0);
    relays.get(node).cut();
  }

  void healArtery(int node) {
    relays.get(node).passTo(ports[node]);
  }

  /** Kills a node, and starts another at its address. */
  void restart(int node) throws IOException, InterruptedException {
    ofTheKilled = ofTheKilled.plus(children[node].ask("count"));
    children[node].close();
    int incarnation = incarnations;
    launch(node, peersOf(node));
    children[node].ask("join");
    children[node].ask("send " + incarnation);
  }

  @Override
  public void close() throws IOException {
    Stream.of(children).filter(Objects::nonNull).forEach(Child::close);
    for (Relay relay : relays) {
      relay.close();
    }
  }

  private void launch(int node, List<String> seeds) throws IOException {
    ports[node] = TestNode.freePort();
    String settings =
        """
        pekko.remote.artery { canonical.port = %d, bind { hostname = "127.0.0.1", port = %d } }
        pekko.cluster.seed-nodes = %s
        peers = %s
        """
            .formatted(relays.get(node).port(), ports[node], seeds, peersOf(node));
    Path log = logs.resolve("node-%d-incarnation-%d.log".formatted(node, incarnations++));
    children[node] = new Child(log, violations, transport, "" + seed, settings);
    healArtery(node);
  }

  private List<String> peersOf(int node) {
    return IntStream.range(0, SIZE).filter(i -> i != node).mapToObj(this::address).toList();
  }

  /** In quotes, for the settings. */
  private String address(int node) {
    return "\"pekko://%s@127.0.0.1:%d\"".formatted(NodeMain.SYSTEM, relays.get(node).port());
  }
}
