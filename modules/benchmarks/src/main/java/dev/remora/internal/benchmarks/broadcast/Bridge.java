package dev.remora.internal.benchmarks.broadcast;

import dev.remora.internal.benchmarks.links.Shaping;
import dev.remora.internal.benchmarks.pair.Command;
import dev.remora.internal.benchmarks.pair.Placement;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The network namespaces that {@code deploy/broadcast-bench} has made, each with a link to one
 * bridge. This JVM runs in that of node 0, the source. The receivers are nodes 1 to 8.
 */
record Bridge(String prefix) {
  static final int SOURCE = 0;
  static final List<Integer> RECEIVERS = IntStream.rangeClosed(1, 8).boxed().toList();
  static final List<Integer> NODES = IntStream.rangeClosed(0, RECEIVERS.size()).boxed().toList();
  static final String DEVICE = "link0";

  static String address(int node) {
    return "203.0.113." + (node + 1);
  }

  /** The words that start a command on that node. */
  List<String> enter(int node) {
    return List.of("ip", "netns", "exec", namespace(node));
  }

  Placement placement(int receiver) {
    return new Placement(address(SOURCE), address(receiver), enter(receiver));
  }

  /** Limits each direction of that node's link, in Mbit/s. */
  void limit(int node, int megabits) {
    Shaping.limit(namespace(node), DEVICE, megabits);
    Shaping.limit(prefix + "-bridge", "port" + node, megabits);
  }

  Flows flows() {
    return Flows.parse(
        RECEIVERS.stream()
            .flatMap(it -> Command.run("ss -N " + namespace(it) + " -tinHO").stream())
            .toList());
  }

  private String namespace(int node) {
    return prefix + "-" + node;
  }
}
