package dev.remora.internal.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.connect.RailOffer;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several connections on one link. */
class RepeatsTest {
  private static final byte[] PLAIN_OFFER = new Offer(false, false).toBytes();

  private final TestNode target = node(1);
  private final Grant grant = target.register(2);

  @AfterEach
  void close() {
    target.close();
  }

  private static TestNode node(int connections, String... otherHosts) {
    return new TestNode(
        grants ->
            TcpDevice.open(Loopback.settings(null), List.of(otherHosts), connections, grants));
  }

  private static Set<Thread> reactors() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(it -> it.getName().equals("remora-tcp"))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static Set<Thread> reactorsSince(Set<Thread> before) {
    Set<Thread> now = reactors();
    now.removeAll(before);
    return now;
  }

  private static byte[] offer(int rail, int connections) {
    return new RailOffer(rail, List.of(), connections).appendTo(PLAIN_OFFER);
  }

  private PassiveEnd accept(int rail, int connections) {
    return target.device().accept(offer(rail, connections));
  }

  private static RawPeer connect(PassiveEnd end) throws IOException {
    return RawPeer.proven(ConnectionInfo.fromBytes(end.answer()));
  }

  private void write(RawPeer peer) throws IOException {
    peer.send(RawPeer.request(Frames.WRITE, grant.slot(), grant.key(), 0, 0));
    peer.expect(ChunkStatus.DONE, false);
  }

  @Test
  void defaultAddsNoByteAndNoThread() throws IOException {
    try (TestNode initiator = node(1)) {
      Set<Thread> before = reactors();
      byte[] offer = initiator.device().dial(0).offer();
      PassiveEnd end = target.device().accept(offer);
      try (RawPeer peer = connect(end)) {
        write(peer);
      }
      assertThat(offer).isEqualTo(PLAIN_OFFER);
      assertThat(offer(1, 1)).hasSize(PLAIN_OFFER.length + 2);
      assertThat(end.answer()).isEqualTo(ConnectionInfo.fromBytes(end.answer()).toBytes());
      assertThat(reactorsSince(before)).isEmpty();
    }
  }

  @Test
  void initiatorsValueCountsAndRepeatsUseTheAddressesAndPortOfTheirPair() {
    try (TestNode initiator = node(3, "127.1.0.1");
        TestNode far = node(8, "127.1.0.2")) {
      List<String> routes =
          IntStream.range(0, 6)
              .mapToObj(
                  rail -> {
                    PendingLink pending = initiator.device().dial(0, rail);
                    byte[] answer = far.device().accept(pending.offer()).answer();
                    pending.connect(answer).toCompletableFuture().join();
                    assertThat(pending.route().rails()).isEqualTo(6);
                    return pending.route().toString();
                  })
              .toList();
      assertThat(routes.get(0)).contains("to 127.0.0.1:");
      assertThat(routes.get(1)).contains("from 127.1.0.1 to 127.1.0.2:");
      assertThat(routes.subList(0, 2)).isEqualTo(routes.subList(2, 4));
      assertThat(routes.subList(0, 2)).isEqualTo(routes.subList(4, 6));
      assertThatThrownBy(() -> far.device().accept(initiator.device().dial(0, 6).offer()))
          .hasMessageContaining("no path 6");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 9, 255})
  void offerWithABadCountIsRefused(int connections) {
    assertThatThrownBy(() -> accept(0, connections))
        .hasMessageContaining(connections + " connections on each link, and not 1 to 8");
  }

  @Test
  void threadsStartOnFirstNeedAreSharedAndEndWithTheDevice() throws IOException {
    Set<Thread> before;
    PassiveEnd last;
    RawPeer peer;
    try (TestNode far = node(1, "127.1.0.2")) {
      before = reactors();
      far.device()
          .acceptChannel(
              new RailOffer(2, List.of(), 2).appendTo(new Offer(false, true).toBytes()), 0);
      assertThat(reactorsSince(before)).isEmpty();
      for (int peers = 0; peers < 3; peers++) {
        far.device().accept(offer(2, 2));
      }
      assertThat(reactorsSince(before)).hasSize(1);
      IntStream.range(0, 16).forEach(rail -> far.device().accept(offer(rail, 8)));
      assertThat(reactorsSince(before)).hasSize(7);
      last = far.device().accept(offer(15, 8));
      peer = connect(last);
    }
    try (peer) {
      peer.expectClosed();
    }
    assertThat(last.tryRelease()).isTrue();
    await().until(() -> reactorsSince(before).isEmpty());
  }

  @Test
  void releaseInMidFrameLetsNoMoreLand() throws IOException {
    PassiveEnd end = accept(1, 2);
    try (RawPeer peer = connect(end)) {
      peer.send(RawPeer.request(Frames.WRITE, grant.slot(), grant.key(), 0, 2));
      peer.send(new byte[] {1});
      await().until(() -> grant.memory().get(JAVA_BYTE, 0) == 1);
      TestNode.release(end);
      peer.send(new byte[] {2});
      peer.expectClosed();
    }
    assertThat(grant.memory().toArray(JAVA_BYTE)).containsExactly(1, 0);
  }

  @Test
  void releaseBeforeTheHandshakeVoidsTheTicket() throws IOException {
    PassiveEnd end = accept(1, 2);
    TestNode.release(end);
    ConnectionInfo info = ConnectionInfo.fromBytes(end.answer());
    try (RawPeer peer = new RawPeer(info)) {
      peer.send(info.preamble().array());
      peer.expectClosed();
    }
  }

  @Test
  void hangUpEndsOnlyThatRepeat() throws IOException {
    PassiveEnd end = accept(1, 2);
    try (RawPeer other = connect(accept(1, 2))) {
      try (RawPeer peer = connect(end)) {
        write(peer);
      }
      await().until(() -> end.state().equals("ERR"));
      write(other);
    }
  }
}
