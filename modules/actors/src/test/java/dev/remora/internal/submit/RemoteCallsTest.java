package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.simulation.RecordingMessenger;
import dev.remora.internal.simulation.Simulation;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.RemoteCall;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteCallsTest {
  private static final RemoteCall.Partner PARTNER = RemoteCall.Partner.of(1);

  @RegisterExtension final Simulation sim = new Simulation();
  private final Node node = sim.node("a", "");
  private final Node runner = sim.node("b", "");
  private final RecordingMessenger messenger = new RecordingMessenger();
  private final DepartedNodes departed = new DepartedNodes(node);
  private final RemoteCallsRef entrance = new RemoteCallsRef(node, messenger, departed, sim::spawn);
  private final ActorRef<RemoteCalls.Command> calls = entrance.actor();

  private List<RdmaResult> call(Node to, RemoteCall.Partner partner, int seconds) {
    List<RdmaResult> results = new ArrayList<>();
    RdmaBuffer buffer = Handles.buffer(to, 8);
    assertThat(
            entrance.trySend(
                new RemoteCall.Operation(RdmaOp.put(buffer, buffer), to.id(), partner),
                sim.clock.nanoTime() + Duration.ofSeconds(seconds).toNanos(),
                results::add))
        .isTrue();
    sim.settle();
    return results;
  }

  private void fillWindow() {
    IntStream.range(0, 128).forEach(_ -> call(runner, PARTNER, 60));
  }

  private void answer(int index) {
    calls.tell(
        new RemoteCalls.Answered(
            new Wire.Ran(
                messenger.sent(Wire.Run.class).get(index).id(),
                RdmaInternals.completed(0, 8, "shm"),
                null)));
    sim.settle();
  }

  private static void assertFailed(List<RdmaResult> results, Reason reason, Outcome outcome) {
    assertThat(results)
        .singleElement()
        .isInstanceOfSatisfying(
            RdmaResult.Failed.class,
            it ->
                assertThat(it)
                    .returns(reason, RdmaResult.Failed::reason)
                    .returns(outcome, RdmaResult.Failed::outcome));
  }

  @ParameterizedTest
  @CsvSource({"false, 128", "true, 1024"})
  void callBeyondTheWindowIsSentAfterAnAnswerWithTheTimeThatIsLeft(boolean waits, int window) {
    IntStream.rangeClosed(0, window)
        .forEach(_ -> call(runner, new RemoteCall.Partner(1, waits), 60));
    sim.advanceMillis(10_000);
    assertThat(messenger.sent).hasSize(window);
    answer(5);
    assertThat(messenger.sent(Wire.Run.class).get(window).op().timeout()).hasSeconds(50);
  }

  @Test
  void fullWindowHoldsUpNoOtherPartnerOrRunner() {
    fillWindow();
    call(runner, RemoteCall.Partner.of(2), 60);
    call(sim.node("c", ""), PARTNER, 60);
    assertThat(messenger.sent).hasSize(130);
  }

  @Test
  void unansweredCallIsSentOnceAndUnknownAfterTwiceTheGrace() {
    List<RdmaResult> results = call(runner, PARTNER, 7200);
    sim.advanceMillis(7_200_499);
    assertThat(results).isEmpty();
    sim.advanceMillis(1);
    answer(0);
    assertFailed(results, Reason.TIMEOUT, Outcome.UNKNOWN);
    assertThat(messenger.sent).hasSize(1);
    assertThat(entrance.open()).isZero();
  }

  @Test
  void callWhoseTimeRunsOutBehindTheWindowIsNeverSent() {
    fillWindow();
    List<RdmaResult> results = call(runner, PARTNER, 1);
    sim.advanceMillis(1000);
    answer(0);
    assertFailed(results, Reason.TIMEOUT, Outcome.NOT_APPLIED);
    assertThat(messenger.sent).hasSize(128);
  }

  @Test
  void departureFailsOnlyTheCallsToThatNode() {
    List<RdmaResult> sent = call(runner, PARTNER, 60);
    List<RdmaResult> other = call(sim.node("c", ""), PARTNER, 60);
    TransportException why = Node.restarted(runner.id());
    departed.add(runner.id().incarnation(), why);
    calls.tell(new RemoteCalls.Abandon(runner.id().incarnation(), why));
    assertFailed(call(runner, PARTNER, 60), Reason.STALE_HANDLE, Outcome.NOT_APPLIED);
    assertFailed(sent, Reason.STALE_HANDLE, Outcome.UNKNOWN);
    assertThat(other).isEmpty();
  }

  @Test
  void closeFailsSentAndWaitingCalls() {
    List<RdmaResult> sent = call(runner, PARTNER, 60);
    fillWindow();
    calls.tell(new RemoteCalls.Close());
    assertFailed(call(runner, PARTNER, 60), Reason.SHUT_DOWN, Outcome.NOT_APPLIED);
    assertFailed(sent, Reason.SHUT_DOWN, Outcome.UNKNOWN);
    assertThat(entrance.open()).isZero();
    assertThat(entrance.refusal().fault()).isEqualTo(Fault.SHUT_DOWN);
  }
}
