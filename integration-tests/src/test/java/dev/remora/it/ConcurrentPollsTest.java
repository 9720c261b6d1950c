package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaPolled;
import dev.remora.RdmaTicket;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A result is handed out once, whoever polls for it and however the polls overlap. */
@Tag("slow")
class ConcurrentPollsTest {
  private final Nodes nodes = new Nodes("tcp");
  private final Member issuer = nodes.start();
  private final Member poller = nodes.start();
  private List<RdmaTicket> tickets;

  @BeforeEach
  void submit() {
    TestProbe<RdmaTicket> issued = issuer.kit().createTestProbe();
    // An empty batch has its result before its ticket is sent.
    issuer.rdma().manager().tell(RdmaManager.submit(RdmaOp.batch(List.of()), issued.ref()));
    tickets = List.of(issued.receiveMessage(PATIENCE));
  }

  @AfterEach
  void stop() {
    nodes.close();
  }

  private TestProbe<RdmaPolled> poll(Member node) {
    TestProbe<RdmaPolled> answer = node.kit().createTestProbe();
    node.rdma().manager().tell(RdmaManager.poll(tickets, answer.ref()));
    return answer;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resultThatIsOnItsWayToOnePollIsPendingForAnother(boolean onTheIssuer)
      throws InterruptedException {
    issuer.faults().holds = Wire.Polled.class::isInstance;
    TestProbe<RdmaPolled> first = poll(poller);
    Faults.Letter answer = issuer.faults().nextHeld();
    issuer.faults().heal();

    RdmaPolled second = poll(onTheIssuer ? issuer : poller).receiveMessage(PATIENCE);
    answer.deliver();

    assertThat(second.pending()).isEqualTo(tickets);
    assertThat(first.receiveMessage(PATIENCE).results()).containsOnlyKeys(tickets);
    assertThat(poll(poller).receiveMessage(PATIENCE).unknown()).isEqualTo(tickets);
  }

  @Test
  void resultWhoseReceiptWasLostDoesNotComeAgain() {
    poller.faults().holds = Wire.Collected.class::isInstance;
    assertThat(poll(poller).receiveMessage(PATIENCE).results()).containsOnlyKeys(tickets);

    assertThat(poll(poller).receiveMessage(PATIENCE).results()).isEmpty();
    assertThat(poll(issuer).receiveMessage(PATIENCE).results()).isEmpty();
  }

  @Test
  void resultThatWasSentToANodeThatIsGoneIsUnknown() throws InterruptedException {
    Nodes.join(issuer, poller);
    issuer.faults().holds = Wire.Polled.class::isInstance;
    poll(poller);
    issuer.faults().nextHeld();

    Nodes.stop(poller);

    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> poll(issuer).receiveMessage(PATIENCE).unknown().equals(tickets));
  }

  @Test
  void resultWhoseAnswerWasLostGoesToAPollOnAnotherNode() {
    Member impatient = nodes.start("remora.connect-timeout = 1s");
    issuer.faults().holds = Wire.Polled.class::isInstance;
    assertThat(poll(impatient).receiveMessage(PATIENCE).pending()).isEqualTo(tickets);

    await()
        .atMost(PATIENCE)
        .until(() -> !poll(issuer).receiveMessage(PATIENCE).results().isEmpty());
  }
}
