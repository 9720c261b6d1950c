package dev.remora.internal.submit;

import static dev.remora.internal.submit.Handles.buffer;
import static dev.remora.internal.submit.Handles.inbox;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.simulation.Simulation;
import dev.remora.internal.wire.RemoteCall;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private final Simulation sim = new Simulation();
  private final Node a = sim.node("a", "");
  private final Node b = sim.node("b", "");
  private final Node c = sim.node("c", "");
  private final RdmaBuffer onA = buffer(a, 8);
  private final RdmaBuffer onB = buffer(b, 8);
  private final RdmaBuffer onC = buffer(c, 8);
  private final Placement placement = new Placement(a);

  private void assertRunBy(Node runner, RdmaOp... ops) {
    assertThat(ops)
        .allSatisfy(
            op -> assertThat(placement.runner(RdmaInternals.actionOf(op))).isEqualTo(runner.id()));
  }

  @Test
  void putRunsAtItsSourceAndGetAtItsTarget() {
    assertRunBy(
        b, RdmaOp.put(onB, onA), RdmaOp.put(List.of(onB), onC), RdmaOp.send(onB, inbox(c, 1)));
    assertRunBy(
        b,
        RdmaOp.get(onA, onB),
        RdmaOp.get(onC, List.of(onB)),
        RdmaOp.getRows(onC, new long[1], 8, onB));
  }

  @Test
  void copyRunsHereIfEitherEndIsHere() {
    assertRunBy(a, RdmaOp.copy(onA, onB), RdmaOp.copy(onB, onA));
    assertRunBy(b, RdmaOp.copy(onB, onC));
  }

  @Test
  void groupGoesElsewhereOnlyIfAllOfItDoes() {
    RdmaOp atB = RdmaOp.put(onB, onC);
    assertRunBy(b, RdmaOp.batch(List.of(atB, RdmaOp.batch(List.of(atB)))));
    assertRunBy(a, RdmaOp.batch(List.of(atB, RdmaOp.put(onC, onB))), RdmaOp.batch(List.of()));
  }

  @Test
  void signalsAndAtomicsGoAlongWithASequenceButNotWithABatch() {
    List<RdmaOp> parts =
        List.of(RdmaOp.fetchAdd(onC, 1), RdmaOp.put(onB, onC), RdmaOp.signal(inbox(c, 1), 0));
    assertRunBy(b, RdmaOp.sequence(parts));
    assertRunBy(a, RdmaOp.batch(parts), parts.getFirst(), parts.getLast());
  }

  @Test
  void partnerIsTheAwaitedInboxOrElseAnyInboxOrElseTheFarNode() {
    RdmaOp send = RdmaOp.send(onB, inbox(c, 70));
    assertThat(
            Stream.of(
                    RdmaOp.sequence(List.of(send, RdmaOp.awaitArrivals(inbox(b, 80), 1))),
                    send,
                    RdmaOp.put(onB, onC))
                .map(op -> placement.partner(RdmaInternals.actionOf(op))))
        .containsExactly(
            new RemoteCall.Partner(80, true),
            RemoteCall.Partner.of(70),
            RemoteCall.Partner.of(c.id().incarnation()));
  }
}
