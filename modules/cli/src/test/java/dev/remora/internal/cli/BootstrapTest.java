package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.client.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The Kubernetes example, with a list of contact points in place of DNS. Each node has a JVM of its
 * own, because it loads another Pekko.
 */
@Tag("slow")
class BootstrapTest {
  private static final String HOST = "127.0.0.1";

  @TempDir Path folder;

  private final List<Process> nodes = new ArrayList<>();

  @AfterEach
  void stop() throws InterruptedException {
    for (Process node : nodes) {
      node.destroyForcibly().waitFor();
    }
  }

  @Test
  void twoNodesWithoutSeedsFormOneClusterOnOneVersionOfPekko() throws IOException {
    List<Integer> ports = twoFreePorts();
    Path first = start(ports.getFirst(), ports);
    Path second = start(ports.getLast(), ports);

    for (Path log : List.of(first, second)) {
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(() -> assertThat(Files.readAllLines(log)).contains("ready"));
      assertThat(Files.readString(log)).doesNotContain("Mixed versions", "possible incompatible");
    }

    String seed = Files.readString(first).replaceFirst("(?s).*listening on (\\S+),.*", "$1");
    var open = Configuration.of(Map.of("remora.node.open", true), null);
    try (var client = Client.connect(open, List.of(HostPort.parse(seed)), null)) {
      assertThat(Values.putCopies(client, "value", Values.random(5000), 2)).hasSize(2);
    }
  }

  @Test
  void takenManagementPortIsNamedWithItsSetting() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      int port = taken.getLocalPort();
      Path log = start(port, List.of(port));

      assertThat(nodes.getFirst().waitFor()).isEqualTo(Main.FAILED);
      assertThat(Files.readString(log))
          .startsWith("remora: cannot listen on %s:%d".formatted(HOST, port))
          .endsWith("choose another pekko.management.http.port\n");
    }
  }

  /** Returns its log. */
  private Path start(int managementPort, List<Integer> all) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve(managementPort + ".conf"),
            Files.readString(Path.of("../../conf/kubernetes.conf"))
                + """
                POD_IP = "%s"
                POD_NAMESPACE = default
                remora { node { key = "", open = on, port = 0, http-port = 0 }, tcp.port = auto }
                pekko.management.http.port = %d
                pekko.management.cluster.bootstrap {
                  contact-point.filter-on-fallback-port = off
                  contact-point-discovery { discovery-method = config, effective-name = remora, stable-margin = 1s }
                }
                pekko.discovery.config.services.remora.endpoints = %s
                """
                    .formatted(
                        HOST,
                        managementPort,
                        all.stream()
                            .map(it -> "{ host = \"%s\", port = %d }".formatted(HOST, it))
                            .toList()));
    Path log = folder.resolve(managementPort + ".log");
    nodes.add(
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "node",
                "--config",
                config.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start());
    return log;
  }

  /** Each node must know the other's port before it starts. */
  private static List<Integer> twoFreePorts() throws IOException {
    try (var one = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST));
        var two = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      return List.of(one.getLocalPort(), two.getLocalPort());
    }
  }
}
