package dev.remora.internal.endpoint.faults;

import dev.remora.internal.benchmarks.pair.Command;
import dev.remora.internal.endpoint.HostPort;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/**
 * Nodes in the network namespaces that {@code deploy/endpoint-fault-test} has made, and the faults
 * that can hit them. Clients always reach every node.
 */
final class Lab implements AutoCloseable {
  static final List<Integer> NODES = List.of(1, 2, 3, 4);
  static final Duration DOWN_AFTER = Duration.ofSeconds(6);

  /** What each node's clock is off by. */
  private static final List<String> SKEWS = List.of("+0", "+3h", "-400d", "+9000d");

  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final String prefix;
  private final Path folder;
  private final Path launcher;
  private final String faketime;
  private final Map<Integer, Process> processes = new HashMap<>();
  private final Set<List<Integer>> cuts = new HashSet<>();

  Lab(String prefix, Path folder, Path launcher, String faketime) {
    this.prefix = prefix;
    this.folder = folder;
    this.launcher = launcher;
    this.faketime = faketime;
  }

  static HostPort address(int node) {
    return new HostPort("203.0.113." + node, 17355);
  }

  Path key() {
    return folder.resolve("key");
  }

  void start(int node) throws IOException {
    // Seeds and other nodes learn of their removal in different ways.
    String seeds = address(1) + "," + address(2);
    var builder =
        new ProcessBuilder(
            "ip",
            "netns",
            "exec",
            prefix + "-" + node,
            launcher.toString(),
            "node",
            "--host",
            address(node).host(),
            "--seed",
            seeds,
            "--key",
            key().toString(),
            "--http-host",
            address(node).host(),
            "--capacity",
            "256MiB",
            "--transport",
            "tcp");
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_OPTS",
                "-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dremora.node.down-after="
                    + DOWN_AFTER.toSeconds()
                    + "s",
                "LD_PRELOAD",
                faketime,
                "FAKETIME",
                SKEWS.get(node - 1),
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0"));
    processes.put(
        node,
        builder
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log(node).toFile()))
            .start());
  }

  void kill(int node) throws InterruptedException {
    processes.get(node).destroyForcibly().waitFor();
  }

  void stop(int node) throws InterruptedException {
    Process process = processes.get(node);
    process.destroy();
    if (!process.waitFor(PATIENCE) || process.exitValue() != 0) {
      throw new AssertionError("node " + node + " did not stop in order");
    }
  }

  void freeze(int node) {
    Command.run("kill -STOP " + processes.get(node).pid());
  }

  void cut(List<Integer> some, List<Integer> others) {
    some.forEach(
        one ->
            others.stream()
                .filter(other -> !other.equals(one))
                .forEach(
                    other -> {
                      route("add", List.of(one, other));
                      route("add", List.of(other, one));
                    }));
  }

  /** Mends the cuts, thaws the frozen, and starts the dead again. */
  void mend() throws IOException {
    List.copyOf(cuts).forEach(it -> route("delete", it));
    for (int node : NODES) {
      if (processes.containsKey(node) && processes.get(node).isAlive()) {
        Command.run("kill -CONT " + processes.get(node).pid());
      } else {
        start(node);
      }
    }
  }

  /** Waits until every node serves, and knows of no other node than the living. */
  void awaitOneCluster() {
    await(
        "one cluster",
        () ->
            NODES.stream()
                .allMatch(
                    it ->
                        gauge(it, "members") == NODES.size()
                            && gauge(it, "unreachable") == 0
                            && isReady(it)));
  }

  boolean isReady(int node) {
    return fetch(node, "ready").startsWith("ready");
  }

  /** Negative if the node does not answer. */
  long gauge(int node, String name) {
    return fetch(node, "metrics")
        .lines()
        .filter(it -> it.startsWith("remora_node_" + name + "{"))
        .mapToLong(it -> (long) Double.parseDouble(it.substring(it.lastIndexOf(' '))))
        .findFirst()
        .orElse(-1);
  }

  static void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what).pollInterval(Duration.ofMillis(500)).atMost(PATIENCE).until(condition);
  }

  @Override
  public void close() {
    processes.values().forEach(Process::destroyForcibly);
  }

  private Path log(int node) {
    return folder.resolve("node" + node + ".log");
  }

  private void route(String verb, List<Integer> pair) {
    if (verb.equals("add") ? cuts.add(pair) : cuts.remove(pair)) {
      Command.run(
          "ip -n %s-%d route %s blackhole %s"
              .formatted(prefix, pair.getFirst(), verb, address(pair.getLast()).host()));
    }
  }

  private static String fetch(int node, String route) {
    try (InputStream in =
        URI.create("http://%s:17357/%s".formatted(address(node).host(), route))
            .toURL()
            .openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException notReady) {
      return "";
    }
  }
}
