package dev.remora.remoting;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.cluster.Cluster;

/** Starts nodes in this JVM, and stops them all. */
final class Nodes implements AutoCloseable {
  static final String SYSTEM = "test";

  private final List<TestNode> started = new ArrayList<>();

  TestNode start(String transport, String settings) {
    return start(SYSTEM, transport, settings);
  }

  TestNode start(String name, String transport, String settings) {
    TestNode node = TestNode.start(name, TestNode.config(transport, settings));
    started.add(node);
    return node;
  }

  /** Makes a cluster of the nodes, with the first as its seed. */
  static void join(TestNode... all) {
    for (int i = 0; i < all.length; i++) {
      Cluster.get(all[i].system()).join(all[0].address());
      all[i].awaitMembersUp(i + 1);
    }
    Stream.of(all).forEach(node -> node.awaitMembersUp(all.length));
  }

  @Override
  public void close() {
    started.forEach(node -> node.channels().heal());
    started.forEach(node -> node.system().terminate());
    started.forEach(TestNode::stop);
  }
}
