package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets as far as sending frames, and where a device listens. */
class AdmissionTest {
  private final TestNode node = Loopback.node(Loopback.settings(null));
  private final ConnectionInfo info = RawPeer.infoOf(node);

  @AfterEach
  void close() {
    node.close();
  }

  @Test
  void ticketIsGoodOnce() throws IOException {
    try (RawPeer _ = RawPeer.proven(info);
        RawPeer second = new RawPeer(info)) {
      second.send(info.preamble().array());
      second.expectClosed();
    }
  }

  @Test
  void wrongTicketIsTurnedAwayAndDoesNotSpoilTheRightOne() throws IOException {
    try (RawPeer stranger = new RawPeer(info)) {
      stranger.send(ConnectionInfo.random("", 0, "").preamble().array());
      stranger.expectClosed();
    }
    RawPeer.proven(info).close();
  }

  @Test
  void ticketWithoutItsPasswordMovesNothing() throws IOException {
    Grant grant = node.register(8);
    try (RawPeer thief = new RawPeer(info)) {
      thief.send(info.preamble().array());
      byte[] write = RawPeer.request(Frames.WRITE, grant.slot(), grant.key(), 0, 1);
      thief.send(ByteBuffer.allocate(64).put(new byte[16]).put(write).put((byte) 1).array());
      thief.expectClosed();
    }
    Bytes.assertZero(grant.memory());
  }

  @Test
  void strangersPastTheCapPushOutTheOldestAndCannotLockOutAPeer() throws IOException {
    int invited = 1;
    List<RawPeer> strangers = new ArrayList<>();
    for (int i = 0; i < Loopback.MAX_UNPROVEN + invited + 3; i++) {
      strangers.add(new RawPeer(info));
    }
    for (RawPeer oldest : strangers.subList(0, 3)) {
      oldest.expectClosed();
    }
    strangers.getLast().prove(info);
    RawPeer.proven(RawPeer.infoOf(node)).close();
    for (RawPeer stranger : strangers) {
      stranger.close();
    }
  }

  @Test
  void invitedPeersDoNotCountAgainstTheCap() throws IOException {
    List<ConnectionInfo> infos =
        Stream.generate(() -> RawPeer.infoOf(node)).limit(10 * Loopback.MAX_UNPROVEN).toList();
    List<RawPeer> peers = new ArrayList<>();
    for (ConnectionInfo each : infos) {
      peers.add(new RawPeer(each));
    }

    // Connections are accepted in order, so the last one's proof finds all others waiting.
    for (int i = peers.size() - 1; i >= 0; i--) {
      try (RawPeer peer = peers.get(i)) {
        peer.prove(infos.get(i));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 23, 24})
  void slowHandshakeIsCutOff(int bytesSent) throws IOException {
    try (TestNode hasty =
        Loopback.node(Loopback.settings("127.0.0.1", Duration.ofMillis(200), null))) {
      ConnectionInfo own = RawPeer.infoOf(hasty);
      try (RawPeer slow = new RawPeer(own)) {
        slow.send(Arrays.copyOf(own.preamble().array(), bytesSent));
        slow.expectClosed();
      }
    }
  }

  @Test
  void listenerThatIsNotThePeerIsNamedInTheError() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
        TestNode hasty =
            Loopback.node(Loopback.settings("127.0.0.1", Duration.ofMillis(200), null))) {
      byte[] elsewhere = ConnectionInfo.random("127.0.0.1", silent.getLocalPort(), "").toBytes();
      assertThatThrownBy(
              () ->
                  hasty
                      .device()
                      .dial(TestNode.newPoller())
                      .connect(elsewhere)
                      .toCompletableFuture()
                      .join())
          .hasMessageContainingAll("127.0.0.1:" + silent.getLocalPort(), "200 ms");
    }
    byte[] wrongProof =
        new ConnectionInfo(
                info.host(), info.port(), "", info.ticket(), info.password(), UUID.randomUUID())
            .toBytes();
    assertThatThrownBy(
            () ->
                node.device()
                    .dial(TestNode.newPoller())
                    .connect(wrongProof)
                    .toCompletableFuture()
                    .join())
        .hasMessageContaining("something else listens there");
  }

  /** Twenty TLS dials, of which eight run at once, to a listener that never answers. */
  private static List<CompletableFuture<Link>> dialTwenty(TestNode from, ServerSocket listener) {
    byte[] answer = ConnectionInfo.random("127.0.0.1", listener.getLocalPort(), "").toBytes();
    return Stream.generate(
            () -> from.device().dial(TestNode.newPoller()).connect(answer).toCompletableFuture())
        .limit(20)
        .toList();
  }

  @Test
  void closingTheDeviceFailsTheDialsThatWaitTheirTurn() throws IOException {
    try (var silent = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"))) {
      List<CompletableFuture<Link>> dials;
      try (TestNode dialer = Loopback.node(Loopback.settings(Loopback.sharedTls()))) {
        dials = dialTwenty(dialer, silent);
      }
      await().until(() -> dials.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    }
  }

  @Test
  void dialThatIsTurnedAwayLetsOnlyOneOtherStart() throws IOException {
    try (var listener = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
        TestNode dialer = Loopback.node(Loopback.settings(Loopback.sharedTls()))) {
      dialTwenty(dialer, listener);
      listener.accept().close();
      List<Socket> running = new ArrayList<>();
      while (running.size() < 8) {
        running.add(listener.accept());
      }

      listener.setSoTimeout(300);
      assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);
      for (Socket socket : running) {
        socket.close();
      }
    }
  }

  @Test
  void portInUseIsAnAnswer() {
    var taken =
        new TcpSettings(
            "127.0.0.1", info.port(), "", 0, Duration.ofSeconds(1), 1, 8192, Duration.ZERO, null);
    assertThat(((Availability.Missing) TcpDevice.open(taken, new GrantTable())).reason())
        .contains("127.0.0.1:" + info.port(), "remora.tcp.port");
  }

  @ParameterizedTest
  @ValueSource(strings = {"::1", "[::1]", "localhost"})
  void ipv6AndNamesWork(String host) {
    Prerequisite.require(!host.contains(":") || hasIpv6(), "loopback has no IPv6 address");
    try (TestNode far = Loopback.node(Loopback.settings(host, Duration.ofMinutes(1), null));
        var connection = new TestConnection(node.device(), far.device())) {
      connection.run(Verb.WRITE, node.allocate(8), far.allocate(8).ref()).assertCompleted();
    }
  }

  private static boolean hasIpv6() {
    try (var probe = new ServerSocket()) {
      probe.bind(new InetSocketAddress(InetAddress.ofLiteral("::1"), 0));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
