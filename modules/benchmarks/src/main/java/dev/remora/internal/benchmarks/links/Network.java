package dev.remora.internal.benchmarks.links;

import dev.remora.internal.benchmarks.pair.Command;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Placement;
import java.util.List;

/**
 * The two network namespaces that {@code deploy/links-bench} has made, and the two links between
 * them. This JVM runs in the first. Remoting uses link 0.
 */
record Network(String first, String second) {
  static final List<String> DEVICES = List.of("link0", "link1");
  private static final List<String> SUBNETS = List.of("203.0.113.", "198.51.100.");
  private static final String NOBODY = "02:00:00:00:00:00";

  Placement placement() {
    return new Placement(address(0, 0), address(0, 1), List.of("ip", "netns", "exec", second));
  }

  NodePair startOnOneLink() {
    return NodePair.startWithLinks(placement(), List.of(), List.of());
  }

  NodePair startOnBothLinks() {
    return NodePair.startWithLinks(placement(), List.of(address(1, 0)), List.of(address(1, 1)));
  }

  /** Limits each direction of link 0 and of link 1, in Mbit/s. */
  void limit(int... megabits) {
    for (int link = 0; link < megabits.length; link++) {
      for (String namespace : List.of(first, second)) {
        Shaping.limit(namespace, DEVICES.get(link), megabits[link]);
      }
    }
  }

  /**
   * Has both ends address their frames to nobody. They leave as before and are dropped on arrival,
   * so neither kernel sees an error or a lost carrier.
   */
  void cut(int link) {
    onBothEnds(link, "replace", " nud permanent lladdr " + NOBODY);
  }

  void mend(int link) {
    onBothEnds(link, "delete", "");
  }

  private void onBothEnds(int link, String verb, String rest) {
    for (int end = 0; end < 2; end++) {
      Command.run(
          "ip -n %s neighbour %s %s dev %s%s"
              .formatted(
                  end == 0 ? first : second,
                  verb,
                  address(link, 1 - end),
                  DEVICES.get(link),
                  rest));
    }
  }

  private static String address(int link, int end) {
    return SUBNETS.get(link) + (end + 1);
  }
}
