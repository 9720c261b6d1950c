package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.verbs.rc.SplitLink;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two Soft-RoCE devices at the ends of a virtual cable, which the tests tamper with. */
@Tag("verbs")
@ExtendWith(Cable.class)
class TwoDevicesTest {
  @ParameterizedTest
  @CsvSource({"rxe_near,rxe_far", "rxe_far,rxe_near"})
  void portsWithDifferentMtusBothUseTheSmaller(String initiator, String target) {
    Programs.shell("ip link set far mtu 1500");
    try (TestNode near = new TestSettings().device(initiator).node();
        TestNode far = new TestSettings().device(target).node();
        var connection = new TestConnection(near.device(), far.device())) {
      assertThat(near.device().description() + far.device().description())
          .contains("MTU 4096", "MTU 1024");
      assertThat(((SplitLink) connection.queue().link()).mtuBytes()).isEqualTo(1024);

      assertPutArrives(connection, near, far);
    }
  }

  @Test
  void gidIsFoundBehindEmptySlotsAndAgainWhenItMoves() {
    try (TestNode near = new TestSettings().device("rxe_near").node();
        TestNode far = new TestSettings().device("rxe_far").node()) {
      assertThat(far.device().description()).contains("203.0.113.2 (RoCE v2)");
      Programs.shell(
          """
          ip -batch - <<END
          address add 198.51.100.1/32 dev far
          address add 198.51.100.2/32 dev far
          address add 203.0.113.4/25 dev far
          address delete 198.51.100.1/32 dev far
          address delete 198.51.100.2/32 dev far
          address delete 203.0.113.2/24 dev far
          END
          """);
      // The kernel updates the table some time after an address has changed.
      await().atMost(Duration.ofMinutes(1)).until(() -> isEmptySlot(1));
      assertThat(List.of(2, 3)).allMatch(TwoDevicesTest::isEmptySlot);

      try (var connection = new TestConnection(near.device(), far.device())) {
        assertPutArrives(connection, near, far);
      }
    }
  }

  @Test
  void linkLocalGidIsGivenUpWhenThePortGetsAnAddress() {
    Programs.shell("ip address delete 203.0.113.2/24 dev far");
    Cable.soon().until(() -> isEmptySlot(1));
    try (TestNode near = new TestSettings().device("rxe_near").node();
        TestNode far = new TestSettings().device("rxe_far").node()) {
      assertThat(far.device().description()).contains("GID 0 = fe80:");

      Programs.shell("ip address add 203.0.113.2/24 dev far");
      Cable.soon().until(() -> !isEmptySlot(1));

      try (var connection = new TestConnection(near.device(), far.device())) {
        assertPutArrives(connection, near, far);
      }
    }
  }

  @Test
  void writesWhoseAcknowledgementsAreLostMayHaveBeenApplied() {
    try (TestNode near = new TestSettings().device("rxe_near").ackTimeout(15).node();
        TestNode far = new TestSettings().device("rxe_far").node();
        var connection = new TestConnection(near.device(), far.device())) {
      Grant source = near.allocate(24);
      Grant target = far.allocate(24);
      Bytes.fill(source.memory(), 1);
      Programs.shell("tc qdisc add dev far root pfifo limit 0");

      List<RecordedTransfer> puts =
          Stream.of(0, 8, 16)
              .map(at -> connection.add(WRITE, source, at, target.ref(), at, 8))
              .toList();
      connection.finish();

      assertThat(puts)
          .allSatisfy(
              put -> assertThat(put.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue());
      assertThat(connection.queue().lossDetail()).contains("retry counter exceeded");
      Bytes.assertSame(target.memory(), source.memory());
    }
  }

  @Test
  void connectionAcrossWhichNoPacketPassesIsRefusedBeforeTheNicGivesUp() {
    try (TestNode near = new TestSettings().device("rxe_near").ackTimeout(18).node();
        TestNode far = new TestSettings().device("rxe_far").node()) {
      new TestConnection(near.device(), far.device()).close();
      Programs.shell("tc qdisc add dev near root pfifo limit 0");

      assertThatThrownBy(() -> new TestConnection(near.device(), far.device()))
          .hasMessageContainingAll("no packet crosses the fabric", "no answer in 2500 ms");
      assertThatThrownBy(() -> new ChannelPair(near.device(), far.device()))
          .hasMessageContainingAll("no packet crosses the fabric", "no answer in 2500 ms");
    }
  }

  @Test
  void channelFailsWhenItsPeerFallsSilent() {
    try (TestNode near = new TestSettings().device("rxe_near").ackTimeout(15).node();
        TestNode far = new TestSettings().device("rxe_far").node();
        var pair = new ChannelPair(near.device(), far.device())) {
      Programs.shell("tc qdisc add dev far root pfifo limit 0");

      ChannelPair.tryWrite(pair.initiator, new ChannelPair.Seen(8, (byte) 1));
      pair.runUntil(() -> pair.initiator.failure() != null);

      assertThat(pair.initiator.failure()).contains("retry counter exceeded");
    }
  }

  @Test
  void portThatIsDownIsAnAnswer() {
    Programs.shell("ip link set far down");

    assertThat(new TestSettings().device("rxe_far").missingReason())
        .contains("port 1 of rxe_far is down");
  }

  private static boolean isEmptySlot(int index) {
    return Programs.shell("cat /sys/class/infiniband/rxe_far/ports/1/gids/" + index)
        .matches("[0:]+");
  }

  private static void assertPutArrives(TestConnection connection, TestNode near, TestNode far) {
    Grant source = near.allocate(1 << 20);
    Grant target = far.allocate(1 << 20);
    Bytes.fill(source.memory(), 1);
    connection.run(WRITE, source, target.ref()).assertCompleted();
    Bytes.assertSame(target.memory(), source.memory());
  }
}
