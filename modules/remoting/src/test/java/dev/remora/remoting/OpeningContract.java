package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lanes that open, stall or keep failing. Each test needs nodes that have no lane yet. */
abstract class OpeningContract {
  private final String transport;
  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final LogLines log = new LogLines();

  OpeningContract(String transport) {
    this.transport = transport;
  }

  @Test
  void theVeryFirstMessageToAPeerMayHave64Mib() {
    TestNode a = nodes.start(transport, "");
    TestNode b = nodes.start(transport, "");
    a.deliver(Numbered.series(2, 64 * Numbered.MIB, 100), b);
    assertThat(a.sent(transport)).isEqualTo(2);
    assertThat(a.sent(TestNode.ARTERY)).isZero();
    assertThat(log.ways(a, b)).singleElement().asString().endsWith("over " + transport);
  }

  @Test
  void theLaneDoesNotOvertakeWhatArteryHasNotDeliveredYet() {
    TestNode a = nodes.start(transport, "");
    TestNode b = nodes.start(transport, "");
    TestKit probe = b.probe();
    List<Object> messages = new ArrayList<>(Numbered.series(200, 100, 20_000));
    List<Numbered> later = Numbered.series(30, 100, Numbered.LARGE, 20_000);
    b.channels().freezeNew();
    a.send(messages, probe.getRef());
    eventually().until(() -> a.channels().made() == 1 && a.sent(TestNode.ARTERY) == 200);
    assertThat(probe.receiveN(200)).isEqualTo(messages);

    try (var gate = new Gate()) {
      messages = new ArrayList<>(List.of(gate.message(100)));
      messages.addAll(later);
      a.send(messages, probe.getRef());
      gate.awaitReached();
      b.channels().heal();
      probe.expectNoMessage(Duration.ofMillis(300));
    }

    assertThat(probe.receiveN(messages.size())).isEqualTo(messages);
    assertThat(a.sent(TestNode.ARTERY)).isEqualTo(202);
    assertThat(a.sent(transport)).isEqualTo(29);
  }

  @Test
  @Tag("slow")
  void aBurstBeyondArterysQueueLosesNothingWhileTheLaneOpens() {
    TestNode a = nodes.start(transport, "");
    TestNode b = nodes.start(transport, "");
    List<Numbered> messages = new ArrayList<>(Numbered.series(20_000, 100));
    messages.add(Numbered.of(20_000, Numbered.LARGE));
    a.deliver(messages, b);
    assertThat(a.sent(transport)).isPositive();
    assertThat(a.sent(transport) + a.sent(TestNode.ARTERY)).isEqualTo(messages.size());
  }

  @Test
  @Tag("slow")
  void aLaneThatIsStuckWhileArteryIsHealthyIsReplacedWithNoLoss() {
    TestNode a = nodes.start(transport, "remora.remoting.stall-timeout = 1s");
    TestNode b = nodes.start(transport, "");
    a.openLane(b);
    b.channels().freeze();

    a.deliver(Numbered.series(60, 100, 70_000, Numbered.LARGE), b);

    assertThat(log.with("stall-timeout"))
        .first()
        .asString()
        .contains("WARN", b.address().toString());
    assertThat(a.channels().made()).isGreaterThan(1);
    assertThat(log.ways(a, b)).singleElement().asString().endsWith("over " + transport);
    eventually().until(() -> a.queued() == 0);
  }
}
