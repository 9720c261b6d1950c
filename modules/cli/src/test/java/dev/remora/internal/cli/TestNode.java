package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.node.EndpointNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An endpoint node in this JVM, on free ports of loopback. */
record TestNode(EndpointNode node) implements AutoCloseable {
  /** With these settings a node that is closed just stops, as if it had been killed. */
  static final Map<String, ?> MORTAL =
      Map.of("pekko.coordinated-shutdown.run-by-actor-system-terminate", "off");

  /** Returns when it is ready. */
  static TestNode start(Map<String, ?> settings, TestNode... seeds) {
    TestNode started = listening(settings, Stream.of(seeds).map(TestNode::seed).toList());
    started.node.whenReady().toCompletableFuture().join();
    return started;
  }

  static TestNode listening(Map<String, ?> settings, List<String> seeds) {
    Map<String, Object> all =
        new HashMap<>(
            Map.of(
                "remora.node.port",
                0,
                "remora.node.http-port",
                0,
                "remora.node.seeds",
                seeds,
                "remora.node.capacity",
                "64MiB",
                "pekko.cluster.gossip-interval",
                "100ms"));
    all.putAll(settings);
    return new TestNode(EndpointNode.start(Configuration.of(all, null)));
  }

  String seed() {
    return node.address().toString();
  }

  /** Runs a command with this node for its seed. */
  Run run(String command, Object... args) {
    return Run.of(
        Stream.concat(Stream.of(command, "--seed", seed()), Stream.of(args).map(Object::toString))
            .toArray(String[]::new));
  }

  Client connect() {
    return Client.connect(Configuration.of(Map.of(), null), List.of(node.address()), null);
  }

  HttpResponse<String> http(String method, String path) {
    try (var client = HttpClient.newHttpClient()) {
      return client
          .sendAsync(
              HttpRequest.newBuilder(URI.create("http://" + node.httpAddress() + path))
                  .method(method, HttpRequest.BodyPublishers.noBody())
                  .build(),
              HttpResponse.BodyHandlers.ofString())
          .join();
    }
  }

  /** The sum of a metric's series. A counter has none before its first event. */
  long metric(String name) {
    List<String> series =
        http("GET", "/metrics").body().lines().filter(it -> it.startsWith(name + "{")).toList();
    if (!name.endsWith("_total")) {
      assertThat(series).as(name).isNotEmpty();
    }
    return series.stream()
        .mapToLong(it -> (long) Double.parseDouble(it.substring(it.lastIndexOf(' '))))
        .sum();
  }

  void awaitMetric(String name, long value) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(metric(name)).as(name).isEqualTo(value));
  }

  @Override
  public void close() {
    node.close();
  }
}
