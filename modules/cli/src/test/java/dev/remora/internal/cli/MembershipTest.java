package dev.remora.internal.cli;

import static dev.remora.internal.cli.Values.assertSame;
import static dev.remora.internal.cli.Values.get;
import static dev.remora.internal.cli.Values.put;
import static dev.remora.internal.cli.Values.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.endpoint.client.Catalog;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Endpoint nodes that come and go. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class MembershipTest {
  private static final int SIZE = 12 << 20;
  private static final String MEMBERS = "remora_node_members";

  @Test
  void theSurvivorOfTwoKeepsServingAndForgetsWhatOnlyTheOtherHad() {
    try (TestNode founder = TestNode.start(TestNode.MORTAL);
        TestNode survivor = TestNode.start(Map.of(), founder);
        Client toFounder = founder.connect();
        Client client = survivor.connect()) {
      put(client, "kept", random(5000));
      put(toFounder, "lost", random(5000));

      founder.node().close();

      put(client, "new", random(6000));
      assertSame(get(client, "kept"), random(5000));
      survivor.awaitMetric(MEMBERS, 1);
      assertThat(survivor.http("GET", "/ready").statusCode()).isEqualTo(200);
      assertThat(new Catalog(client).list()).extracting(Entry::name).containsExactly("kept", "new");
    }
  }

  @Test
  void aGetOutlivesAllCopiesButOneAndLostCopiesAreMadeAgain() {
    try (TestNode first = TestNode.start(TestNode.MORTAL);
        TestNode second = TestNode.start(TestNode.MORTAL, first);
        TestNode last = TestNode.start(TestNode.MORTAL, first);
        Client client = first.connect()) {
      assertThat(Values.putCopies(client, "value", random(SIZE), 3)).hasSize(3);

      byte[] got =
          get(
              client,
              "value",
              done -> {
                if (done == 1 << 20) {
                  first.node().close();
                } else if (done == 6 << 20) {
                  second.node().close();
                }
              });

      assertSame(got, random(SIZE));
      try (TestNode fresh = TestNode.start(TestNode.MORTAL, last);
          Client toFresh = fresh.connect()) {
        fresh.awaitMetric("remora_node_buffers", 1);
        last.node().close();
        assertSame(get(toFresh, "value"), random(SIZE));
      }
    }
  }

  @Test
  void aNodeThatIsStoppedHandsOverWhatOnlyItHolds() {
    try (TestNode leaver = TestNode.start(Map.of());
        TestNode stayer = TestNode.start(Map.of(), leaver);
        Client toLeaver = leaver.connect();
        Client client = stayer.connect()) {
      IntStream.range(0, 40).forEach(it -> put(toLeaver, "value " + it, random(it)));
      put(toLeaver, "large", random(SIZE));

      assertSame(get(client, "large", _ -> leaver.node().close()), random(SIZE));

      IntStream.range(0, 40).forEach(it -> assertSame(get(client, "value " + it), random(it)));
      assertThat(new Catalog(client).require("large").nodes())
          .extracting(NodeKey::address)
          .containsExactly(stayer.seed());
    }
  }

  @Test
  void aFounderThatIsStartedAgainJoinsTheClusterThatItLeft() throws IOException {
    Map<String, ?> founders = Map.of("remora.node.port", freePort());
    try (TestNode founder = TestNode.start(founders);
        TestNode stayer = TestNode.start(Map.of(), founder);
        Client earlier = founder.connect()) {
      try (Client client = founder.connect()) {
        put(client, "value", random(5000));
      }
      founder.node().close();

      try (TestNode again = TestNode.start(founders);
          Client client = again.connect()) {
        assertSame(get(client, "value"), random(5000));
        stayer.awaitMetric(MEMBERS, 2);
        assertThat(new Catalog(earlier).find("value"))
            .as("for a client that saw it stop")
            .isPresent();
      }
    }
  }

  @Test
  void aHandOverIsTriedAgainUntilTheOtherNodeHasRoom() {
    try (TestNode leaver = TestNode.start(Map.of());
        TestNode stayer = TestNode.start(Map.of("remora.node.capacity", "16MiB"), leaver);
        Client toLeaver = leaver.connect();
        Client client = stayer.connect()) {
      put(client, "filler", random(SIZE));
      put(toLeaver, "large", random(SIZE));
      put(toLeaver, "small", random(1));

      var left = CompletableFuture.runAsync(leaver::close);
      // Both were tried at once, and the small one has fitted.
      stayer.awaitMetric("remora_node_buffers", 2);
      new Catalog(client).remove("filler");
      left.join();

      assertSame(get(client, "large"), random(SIZE));
    }
  }

  @Test
  void theFirstSeedFoundsNoClusterWhileAnotherSeedIsSilent() throws IOException {
    int own = freePort();
    var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    try (silent;
        TestNode node =
            TestNode.listening(
                Map.of("remora.node.port", own, "remora.node.answer-timeout", "1s"),
                List.of("127.0.0.1:" + own, "127.0.0.1:" + silent.getLocalPort()))) {
      // Pekko alone would found one after 5 s.
      await().during(Duration.ofSeconds(6)).until(() -> node.metric(MEMBERS) == 0);

      silent.close();

      node.node().whenReady().toCompletableFuture().join();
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

  private static int freePort() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }
}
