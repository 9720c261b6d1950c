package dev.remora.internal.cli;

import static dev.remora.internal.cli.Values.assertSame;
import static dev.remora.internal.cli.Values.get;
import static dev.remora.internal.cli.Values.put;
import static dev.remora.internal.cli.Values.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.endpoint.client.Catalog;
import dev.remora.internal.endpoint.client.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Endpoint nodes that come and go. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class MembershipTest {
  @Test
  void theSurvivorOfTwoKeepsItsBuffersAndRemovesTheFounder() {
    TestNode founder =
        TestNode.start(Map.of("pekko.coordinated-shutdown.run-by-actor-system-terminate", "off"));
    try (TestNode survivor = TestNode.start(Map.of("remora.node.down-after", "1s"), founder);
        Client early = survivor.connect()) {
      put(early, "kept", random(5000));

      founder.close();

      var catalog = new Catalog(early);
      assertThatThrownBy(() -> catalog.require("lost"))
          .hasMessageContaining(founder.seed() + " did not answer");
      survivor.awaitMetric("remora_node_members", 1);
      assertThat(survivor.http("GET", "/ready").statusCode()).isEqualTo(200);
      assertThat(survivor.run("status").assertSucceeded())
          .containsPattern(survivor.seed() + " +up +1 ")
          .hasLineCount(2);
      try (Client late = survivor.connect()) {
        assertSame(get(late, "kept"), random(5000));
      }
    }
  }

  @Test
  void aNodeThatHasNotJoinedIsHealthyButNotReady() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        TestNode node =
            TestNode.listening(
                Map.of("remora.node.answer-timeout", "1s"),
                List.of("localhost:" + silent.getLocalPort()))) {
      assertThat(node.http("GET", "/health").statusCode()).isEqualTo(200);
      assertThat(node.http("GET", "/ready").statusCode()).isEqualTo(503);
      node.run("ls").assertFailed(Main.NO_NODE, "is joining or leaving");
    }
  }

  @Test
  void aPortWithoutANodeIsSaidAtOnce() throws IOException {
    try (var taken = new Socket()) {
      taken.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String seed = "127.0.0.1:" + taken.getLocalPort();

      Run.of("status", "--seed", seed).assertFailed(Main.NO_NODE, "there is no node at " + seed);
    }
  }
}
