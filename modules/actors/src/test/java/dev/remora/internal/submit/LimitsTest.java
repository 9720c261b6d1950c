package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.spi.ChunkStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitsTest extends TwoNodes {
  @Test
  void backlogOfAPeerRefusesUntilAResultComesAndPinsNothingForTheRefused() {
    start("limits.backlog = 1");
    WatchedLink link = manualLink();
    RdmaRegion source = sim.get(a.rdma.allocate(8));
    var first = run(put(0));
    assertFailed(run(RdmaOp.put(source.buffer(), onB)), Reason.OVERLOADED, Outcome.NOT_APPLIED);
    sim.get(source.release());
    sim.get(run(RdmaOp.put(onA.slice(0, 8), onA.slice(8, 8))));
    link.finishesChunks = true;
    link.end(ChunkStatus.DONE);
    sim.get(first);
    sim.get(run(put(0)));
  }

  @Test
  void eachInboxHasItsOwnBacklog() {
    start("limits.backlog = 1");
    RdmaInbox full = b.inbox(0, new ArrayList<>());
    assertThat(run(RdmaOp.signal(full, 0))).isNotDone();
    sim.failure(run(RdmaOp.signal(full, 0)), Reason.OVERLOADED);
    sim.get(run(RdmaOp.signal(b.inbox(1, new ArrayList<>()), 0)));
  }

  @Test
  void batchWithMorePartsThanTheBacklogIsRefusedWhole() {
    start("limits.backlog = 2");
    assertFailed(
        run(RdmaOp.batch(List.of(put(0), put(8), put(16)))),
        Reason.OVERLOADED,
        Outcome.NOT_APPLIED);
    sim.get(run(RdmaOp.batch(List.of(put(0), put(8)))));
    sim.get(run(RdmaOp.sequence(List.of(put(0), put(8), put(16)))));
  }

  @Test
  void forwardedOperationsAreLimitedInNumberAndSize() {
    start("limits { forwarded = 1, forwarded-size = 2KiB }");
    RdmaOp byB = RdmaOp.put(onB, onA);
    var first = a.rdma.run(byB);
    assertThat(sim.failure(a.rdma.run(byB), Reason.OVERLOADED).message())
        .contains("limits.forwarded = 1");
    sim.get(first);
    sim.get(run(byB));
    assertThat(
            sim.failure(run(RdmaOp.getRows(onA, new long[200], 1, onB)), Reason.OVERLOADED)
                .message())
        .contains("forwarded-size");
  }
}
