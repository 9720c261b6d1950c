package dev.remora.internal.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.simulation.TwoNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxesTest extends TwoNodes {
  private final List<RdmaArrival> arrivals = new ArrayList<>();

  private void signal(RdmaInbox inbox) {
    sim.get(b.rdma.run(RdmaOp.signal(inbox, 0)));
  }

  @Test
  void eachWaitEndsWithItsOwnTotalAndCountsEarlierArrivals() {
    RdmaInbox inbox = a.inbox(4, arrivals);
    var three = run(RdmaOp.awaitArrivals(inbox, 3));
    var two = run(RdmaOp.awaitArrivals(inbox, 2));
    signal(inbox);
    assertThat(run(RdmaOp.awaitArrivals(inbox, 1))).isCompleted();
    assertThat(two).isNotDone();
    signal(inbox);
    assertThat(two).isCompleted();
    assertThat(three).isNotDone();
    signal(inbox);
    assertThat(three).isCompleted();
  }

  @Test
  void waitTimesOutAloneAndFreesItsPlace() {
    start("limits.backlog = 2");
    RdmaInbox inbox = a.inbox(4, arrivals);
    var impatient = run(RdmaOp.awaitArrivals(inbox, 1).withTimeout(Duration.ofDays(3)));
    var patient = run(RdmaOp.awaitArrivals(inbox, 1).withTimeout(Duration.ofDays(4)));
    sim.failure(run(RdmaOp.awaitArrivals(inbox, 1)), Reason.OVERLOADED);
    sim.advance(Duration.ofDays(3).minusNanos(1));
    assertThat(impatient).isNotDone();
    sim.advance(Duration.ofNanos(1));
    assertFailed(impatient, Reason.TIMEOUT, Outcome.NOT_APPLIED);
    var next = run(RdmaOp.awaitArrivals(inbox, 1));
    signal(inbox);
    assertThat(List.of(patient, next)).allSatisfy(it -> assertThat(it).isCompleted());
  }

  @Test
  void messageWaitsForASlotUntilOneIsReleasedOrItsTimeRunsOut() {
    RdmaInbox inbox = b.inbox(1, arrivals);
    sim.get(run(RdmaOp.signal(inbox, 1)));
    var impatient = run(RdmaOp.signal(inbox, 2).withTimeout(Duration.ofSeconds(1)));
    var patient = run(RdmaOp.signal(inbox, 3));
    sim.advanceMillis(1000);
    assertFailed(impatient, Reason.TIMEOUT, Outcome.NOT_APPLIED);
    arrivals.getFirst().release();
    sim.get(patient);
    assertThat(arrivals).extracting(it -> it.immediate().orElseThrow()).containsExactly(1, 3);
  }

  @Test
  void closeFailsWaitsAndSendersAndKeepsTheSlotsUntilTheLastArrivalIsReleased() {
    RdmaInbox inbox = a.inbox(1, arrivals);
    signal(inbox);
    var wait = run(RdmaOp.awaitArrivals(inbox, 2));
    var blocked = b.rdma.run(RdmaOp.signal(inbox, 0));
    sim.settle();
    sim.get(a.rdma.closeInbox(inbox));
    Stream.of(wait, blocked, run(RdmaOp.signal(inbox, 0)), run(RdmaOp.awaitArrivals(inbox, 1)))
        .forEach(it -> assertFailed(it, Reason.STALE_HANDLE, Outcome.NOT_APPLIED));
    assertThat(a.budget.regions()).isEqualTo(2);
    arrivals.getFirst().release();
    sim.settle();
    assertThat(a.budget.regions()).isOne();
  }

  @Test
  void inboxClosesWithItsReceiver() {
    ActorRef<RdmaArrival> receiver = sim.receiver(_ -> {});
    RdmaInbox inbox = sim.get(a.rdma.openInbox(InboxOptions.defaults().withSlots(1), receiver));
    var closed = a.rdma.whenInboxClosed(inbox);
    sim.stop(receiver);
    sim.get(closed);
    assertThat(a.budget.regions()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void endOfTheNodeFailsItsWaits(boolean coordinated) {
    var wait = run(RdmaOp.awaitArrivals(a.inbox(1, arrivals), 1));
    if (coordinated) {
      sim.get(a.close());
    } else {
      a.stop();
    }
    sim.failure(wait, Reason.SHUT_DOWN);
  }
}
