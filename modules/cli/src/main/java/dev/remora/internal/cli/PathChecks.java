package dev.remora.internal.cli;

import dev.remora.RdmaConnection;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.Placement;
import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.cli.Finding.Verdict;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Tries each address of {@code remora.tcp.other-hosts}, and each NIC that is striped over. Both
 * ends run on this machine, so that says nothing of a cable or of a peer's firewall.
 */
record PathChecks(Consumer<Finding> report) {
  private static final String TOPIC = "path";
  private static final long BYTES = 8 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** Throws if a transfer fails. */
  void check(List<String> otherHosts) {
    Map<String, String> usable = new LinkedHashMap<>();
    for (String host : otherHosts) {
      try {
        InetAddress address = InetAddress.getByName(host);
        String name = host + interfaceOf(address);
        if (usable.putIfAbsent(address.getHostAddress(), name) != null) {
          report.accept(Finding.warn(TOPIC, host + " is in remora.tcp.other-hosts twice"));
        }
      } catch (IOException e) {
        fail(host + " cannot be used (" + e.getMessage() + "); correct remora.tcp.other-hosts");
      }
    }
    if (!usable.isEmpty()) {
      List<String> hosts = List.copyOf(usable.keySet());
      transfer(NodePair.startWithLinks(Placement.LOOPBACK, hosts, hosts), usable);
      usable
          .values()
          .forEach(
              name -> fail(name + " carried nothing; see the warnings above, and the firewall"));
    }
  }

  /**
   * A NIC that carries nothing is only a warning, because nobody has asked for it. Throws if a
   * transfer fails.
   */
  void checkNics(List<String> names) {
    Map<String, String> untried = new LinkedHashMap<>();
    names.forEach(name -> untried.put(name, name));
    transfer(NodePair.start("verbs"), untried);
    untried
        .values()
        .forEach(
            name ->
                report.accept(
                    Finding.warn(TOPIC, name + " carried nothing; see the warnings above")));
  }

  private static String interfaceOf(InetAddress address) throws IOException {
    if (address.isLoopbackAddress()) {
      return " on loopback";
    }
    NetworkInterface device = NetworkInterface.getByInetAddress(address);
    if (device == null) {
      throw new IOException("no interface of this machine has it");
    }
    if (!device.isUp()) {
      throw new IOException(device.getName() + " is down, or has no carrier");
    }
    return " on " + device.getName();
  }

  /**
   * Takes over the nodes. {@code untried} has the names to show, by the start of a route, and loses
   * those that work.
   */
  private void transfer(NodePair nodes, Map<String, String> untried) {
    try (nodes) {
      RegionPair regions = nodes.allocate(BYTES);
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      // The further paths connect while the first transfers run.
      for (long seed = 1; !untried.isEmpty() && System.nanoTime() - deadline < 0; seed++) {
        regions.fillSource(Operation.PUT, seed);
        nodes.await(nodes.rdma().run(regions.op(Operation.PUT)));
        regions.checkEqual();
        List<RdmaConnection> paths = nodes.await(nodes.rdma().connections());
        for (String address : List.copyOf(untried.keySet())) {
          usedPathFrom(address, paths)
              .map(it -> untried.remove(address) + " carried " + Units.roughSize(it.bytes()))
              .ifPresent(text -> report.accept(Finding.ok(TOPIC, text + " to a second JVM")));
        }
      }
    }
  }

  private static Optional<RdmaConnection> usedPathFrom(String address, List<RdmaConnection> paths) {
    return paths.stream()
        .filter(it -> it.bytes() > 0 && it.state().equals("RTS"))
        .filter(it -> it.route().startsWith("from " + address + " "))
        .findFirst();
  }

  private void fail(String text) {
    report.accept(new Finding(Verdict.FAIL, TOPIC, text));
  }
}
