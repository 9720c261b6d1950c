package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A spinning reactor takes one busy peer's socket out of its selector, and must miss nothing. */
class BusyPeerTest {
  private TestNode node;
  private Grant grant;

  private void open(Duration spin) {
    node =
        Loopback.node(
            new TcpSettings(
                "127.0.0.1", 0, "127.0.0.1", 0, Duration.ofMinutes(1), 4, 1 << 20, spin, null));
    grant = node.register(8);
  }

  @AfterEach
  void close() {
    node.close();
  }

  private void keepBusy(RawPeer peer) throws IOException {
    for (int i = 0; i < 50; i++) {
      peer.send(RawPeer.request(Frames.WRITE, grant.slot(), grant.key(), 0, 0));
      peer.expect(ChunkStatus.DONE, false);
    }
  }

  @Test
  void otherPeersConnectAndAreServedAndTheFirstIsNotForgotten() throws IOException {
    open(Duration.ofHours(1));
    try (RawPeer first = RawPeer.proven(RawPeer.infoOf(node))) {
      keepBusy(first);
      try (RawPeer second = RawPeer.proven(RawPeer.infoOf(node))) {
        keepBusy(second);
        keepBusy(first);
        keepBusy(second);
      }
      keepBusy(first);
    }
  }

  @Test
  void hangUpOfTheBusyPeerIsNoticed() throws IOException {
    open(Duration.ofHours(1));
    PassiveEnd end = node.device().accept(new Offer(false, false).toBytes());
    try (RawPeer peer = RawPeer.proven(ConnectionInfo.fromBytes(end.answer()))) {
      keepBusy(peer);
      assertThat(end.state()).isEqualTo("RTS");
    }
    await().until(() -> end.state().equals("ERR"));
  }

  @Test
  void reactorSleepsAfterItsSpinAndTheBusyPeerWakesIt() throws IOException {
    open(Duration.ofMillis(200));
    try (RawPeer peer = RawPeer.proven(RawPeer.infoOf(node))) {
      keepBusy(peer);
      await().until(BusyPeerTest::allReactorsSleep);
      keepBusy(peer);
    }
  }

  /** A reactor that spins is in {@code selectNow}, in a read or in a yield. */
  private static boolean allReactorsSleep() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().equals("remora-tcp"))
        .allMatch(
            thread -> Arrays.stream(thread.getValue()).anyMatch(BusyPeerTest::isBlockingSelect));
  }

  private static boolean isBlockingSelect(StackTraceElement frame) {
    return frame.getClassName().contains("Selector") && frame.getMethodName().equals("select");
  }
}
