package dev.remora.internal.endpoint.node;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.client.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Kubernetes example, with a list of contact points in place of DNS. */
@Tag("slow")
class BootstrapTest {
  private static final String HOST = "127.0.0.1";
  private static final String BOOTSTRAP = "pekko.management.cluster.bootstrap.";

  @Test
  void twoNodesWithoutSeedsFormOneCluster() throws Exception {
    List<Integer> ports = twoFreePorts();
    try (var first = start(ports.getFirst(), ports);
        var second = start(ports.getLast(), ports)) {
      first.whenReady().toCompletableFuture().get(2, MINUTES);
      second.whenReady().toCompletableFuture().get(2, MINUTES);

      await().atMost(1, MINUTES).untilAsserted(() -> assertKnowsTwo(first));
    }
  }

  @Test
  void takenManagementPortIsNamedWithItsSetting() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      int port = taken.getLocalPort();

      assertThatThrownBy(() -> start(port, List.of(port)).close())
          .hasMessageStartingWith("cannot listen on %s:%d", HOST, port)
          .hasMessageEndingWith("choose another pekko.management.http.port");
    }
  }

  private static void assertKnowsTwo(EndpointNode node) {
    try (var client =
        Client.connect(Configuration.of(Map.of(), null), List.of(node.address()), null)) {
      assertThat(client.peers()).hasSize(2);
    }
  }

  private static EndpointNode start(int managementPort, List<Integer> all) {
    Map<String, Object> flags = new HashMap<>();
    flags.put("POD_IP", HOST);
    flags.put("POD_NAMESPACE", "default");
    flags.put("remora.node.key", "");
    flags.put("remora.node.port", 0);
    flags.put("remora.node.http-port", 0);
    flags.put("remora.tcp.port", "auto");
    flags.put("pekko.management.http.port", managementPort);
    flags.put(BOOTSTRAP + "contact-point.filter-on-fallback-port", false);
    flags.put(BOOTSTRAP + "contact-point-discovery.discovery-method", "config");
    flags.put(BOOTSTRAP + "contact-point-discovery.effective-name", "remora");
    flags.put(BOOTSTRAP + "contact-point-discovery.stable-margin", "1s");
    flags.put(
        "pekko.discovery.config.services.remora.endpoints",
        all.stream().map(port -> Map.of("host", HOST, "port", port)).toList());
    return EndpointNode.start(Configuration.of(flags, Path.of("../../conf/kubernetes.conf")));
  }

  /** Each node must know the other's port before it starts. */
  private static List<Integer> twoFreePorts() throws IOException {
    try (var one = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST));
        var two = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      return List.of(one.getLocalPort(), two.getLocalPort());
    }
  }
}
