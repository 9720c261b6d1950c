package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.model.PathId;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.transport.local.LocalLink;
import dev.remora.internal.transport.spi.ChunkStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StripedMoveTest extends TwoNodes {
  private static final long MIB = 1 << 20;

  private boolean stripesConnected = true;

  private RdmaOp connectForPut(String settings, long size, boolean mapped) {
    start("threads = 3, " + settings);
    a.shm.onLink = link -> link.direct = mapped ? new LocalLink(b.node.grants()).direct() : null;
    sim.get(a.rdma.connect(b.address()));
    if (stripesConnected) {
      a.paths.to(b.node.id()).path(PathId.ofStripe(1)).connect();
      sim.settle();
    }
    return RdmaOp.put(a.buffer(size), Handles.buffer(b.node, size));
  }

  private List<String> posted() {
    return a.shm.links.stream().flatMap(it -> it.script.posted.stream()).toList();
  }

  @Test
  void sharesCoverTheMoveAndItCompletesWithTheLast() {
    var result = run(connectForPut("", 8 * MIB + 5, true));
    assertThat(posted()).containsExactly("0+" + 4 * MIB, 4 * MIB + "+" + (4 * MIB + 5));
    a.shm.links.getLast().end(ChunkStatus.DONE);
    sim.settle();
    assertThat(result).isNotDone();
    a.shm.links.getFirst().end(ChunkStatus.DONE);
    assertThat(sim.get(result).bytes()).isEqualTo(8 * MIB + 5);
  }

  @Test
  void failureOfOneShareIsUnknownIfAnotherHasLanded() {
    var result = run(connectForPut("", 8 * MIB, true));
    a.shm.links.getFirst().end(ChunkStatus.STALE);
    a.shm.links.getLast().end(ChunkStatus.DONE);
    assertFailed(result, Reason.STALE_HANDLE, Outcome.UNKNOWN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"small", "not mapped", "no feature", "no room", "not connected"})
  void moveStaysWholeWhenItCannotBeStriped(String why) {
    stripesConnected = !why.equals("not connected");
    long size = 8 * MIB - (why.equals("small") ? 1 : 0);
    RdmaOp put =
        connectForPut(
            why.equals("no room") ? "limits.backlog = 1" : "", size, !why.equals("not mapped"));
    if (why.equals("no feature")) {
      a.paths.to(b.node.id()).setFeatures(List.of());
    }
    assertThat(run(put)).isNotDone();
    assertThat(posted()).containsExactly("0+" + size);
  }
}
