package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the TCP transport listens, what it shows the network, and when it says Completed. */
@Tag("slow")
class TcpNetworkTest {
  private static final String TEXT = "a text that only the two nodes should see";

  @TempDir Path folder;
  private final Nodes nodes = new Nodes("tcp");

  @AfterEach
  void stop() {
    nodes.close();
  }

  private String tlsSettings() throws IOException {
    return Nodes.tlsSettings(folder);
  }

  private static void assertTextArrives(Member from, Member to) {
    RdmaRegion source = get(from.rdma().allocate(100));
    RdmaRegion target = get(to.rdma().allocate(100));
    source.segment().setString(0, TEXT);
    get(from.rdma().put(source.buffer(), target.buffer()));
    assertThat(target.segment().getString(0)).isEqualTo(TEXT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void advertisedPortIsUsedAndBytesAreEncryptedWhenRemotingIs(boolean tls) throws IOException {
    String common = tls ? tlsSettings() : "";
    try (Relay relay = new Relay()) {
      assertTextArrives(nodes.start(common), nodes.start(common + relay.settings()));
      assertThat(relay.seen()).startsWith("RMRA");
      assertThat(relay.seen().contains(TEXT)).isEqualTo(!tls);
    }
  }

  @Test
  void certificateIsCheckedAgainstTheCanonicalHostAndNotTheListeners() throws IOException {
    String settings =
        tlsSettings()
            + """
            pekko.remote.artery.ssl.config-ssl-engine.hostname-verification = on
            remora.tcp.host = "127.0.0.2"
            """;
    assertTextArrives(nodes.start(settings), nodes.start(settings));
  }

  @Test
  void verbsNeedsConsentWhenRemotingUsesTls() throws IOException {
    String verbs = tlsSettings() + "remora.transport = verbs, remora.verbs.device = no_such_nic\n";
    assertThat(refusal(nodes.start(verbs).rdma().allocate(8), Reason.UNSUPPORTED))
        .contains("remora.verbs.allow-unencrypted");
    assertThat(
            refusal(
                nodes.start(verbs + "remora.verbs.allow-unencrypted = on").rdma().allocate(8),
                Reason.UNSUPPORTED))
        .doesNotContain("allow-unencrypted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pekko.remote.artery.canonical.hostname = \"127.0.0.2\"",
        "pekko.remote.artery.bind.hostname = \"127.0.0.2\"",
        "remora.tcp.host = \"127.0.0.2\""
      })
  void listensOnlyWhereRemotingBindsOrWhereItIsTold(String setting) throws IOException {
    int port = Relay.freePort();
    nodes.start(setting + "\nremora.tcp.port = " + port);
    new Socket(InetAddress.ofLiteral("127.0.0.2"), port).close();
    assertThatThrownBy(() -> new Socket(InetAddress.ofLiteral("127.0.0.1"), port))
        .isInstanceOf(ConnectException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pekko.remote.artery.canonical.hostname = \"[::1]\"",
        "remora.tcp.host = \"127.0.0.2\"",
        "remora.tcp { host = \"127.0.0.2\", advertised-host = \" 127.0.0.2 \" }"
      })
  void peersFindTheListener(String setting) {
    assertTextArrives(nodes.start(setting), nodes.start(setting));
  }

  @Test
  void wrongAdvertisedPortIsNamed() throws IOException {
    try (var closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      Member a = nodes.start();
      RdmaBuffer far =
          get(nodes
                  .start("remora.tcp.advertised-port = " + closed.getLocalPort())
                  .rdma()
                  .allocate(8))
              .buffer();
      assertThat(refusal(a.rdma().put(filled(a.rdma(), 8, 1).buffer(), far), Reason.UNREACHABLE))
          .contains("127.0.0.1:" + closed.getLocalPort(), "remora.tcp");
    }
  }

  @Test
  void putToSuspendedReceiverIsNotCompletedUntilItResumes() throws IOException {
    Member a = nodes.start();
    try (var b = new OwnerProcess(a, "tcp", Jvm.PLAIN)) {
      RdmaBuffer far = b.make(64, 0, true);
      get(a.rdma().put(filled(a.rdma(), 64, 1).buffer(), far));
      RdmaBuffer source = filled(a.rdma(), 64, 2).buffer();

      b.freeze();
      var put = a.rdma().put(source, far).toCompletableFuture();
      assertThatThrownBy(() -> put.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
      b.resume();

      get(put);
      assertThat(b.holds(far, 2)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sendsToAThousandInboxesAtOnceAllComplete(boolean tls) throws IOException {
    // Remoting's own handshakes are not what is tested.
    String settings = (tls ? tlsSettings() : "") + "remora.connect-timeout = 2m";
    Member sender = nodes.start(settings);
    Member receiver = nodes.start(settings);
    TestProbe<RdmaArrival> arrivals = receiver.kit().createTestProbe();
    InboxOptions small = InboxOptions.defaults().withSlots(1).withMaxMessageSize(64);
    List<RdmaInbox> inboxes =
        Stream.generate(() -> get(receiver.rdma().openInbox(small, arrivals.ref())))
            .limit(1000)
            .toList();
    RdmaBuffer message = get(sender.rdma().allocate(64)).buffer();

    inboxes.stream()
        .map(inbox -> sender.rdma().run(RdmaOp.send(message, inbox).withTimeout(Results.PATIENCE)))
        .toList()
        .forEach(Results::get);

    arrivals.receiveSeveralMessages(inboxes.size(), Results.PATIENCE);
  }
}
