package dev.remora.internal.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.RdmaConnection;
import dev.remora.RdmaOp;
import dev.remora.internal.benchmarks.load.Load;
import dev.remora.internal.benchmarks.load.Moves;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
@Timeout(120)
@Tag("slow")
class TrialTest {
  private static final Plan PLAN = new Plan("shm", Suite::of, 1, Duration.ofMillis(5), false);
  private static NodePair nodes;

  @BeforeAll
  static void start() {
    nodes = NodePair.start(PLAN.transport());
  }

  @AfterAll
  static void stop() {
    nodes.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "GET"})
  void anOperationThatSkipsBytesGetsNoFigure(Operation operation) {
    RegionPair regions = nodes.allocate(4096);

    assertThatThrownBy(() -> measure(operation, regions, regions.part(operation, 0, 2048)))
        .isInstanceOf(Mismatch.class);
  }

  @Test
  void aFailedOperationEndsTheRunWithItsReason() {
    RegionPair released = nodes.allocate(4096);
    RdmaOp stale = released.op(Operation.PUT);
    released.release();

    assertThatThrownBy(() -> measure(Operation.PUT, nodes.allocate(4096), stale))
        .hasMessageStartingWith("STALE_HANDLE: ");
  }

  @Test
  void batchesRunBesideLargePuts() {
    var what = Case.of(Operation.PUT, 8, 2).inBatchesOf(10).under(Conditions.besidePutsOf(4 << 20));
    try (Load load = Load.of(nodes, what)) {
      load.prepare(1);
      assertThatThrownBy(load::check).isInstanceOf(Mismatch.class);
      assertThat(load.run(Duration.ZERO).operations()).isEqualTo(20);
      load.check();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "GET"})
  void futuresMoveTheBytesThatAreChecked(Operation operation) {
    try (Load load = Load.of(nodes, Case.of(operation, 8, 3).from(Case.Caller.FUTURES))) {
      load.prepare(1);
      assertThatThrownBy(load::check).isInstanceOf(Mismatch.class);
      assertThat(load.run(Duration.ZERO).operations()).isEqualTo(3);
      load.check();
    }
  }

  @Test
  void idlePeersAreConnectedBothWaysAndTheirLossEndsTheRun() {
    Address second = nodes.allocate(1).remoteBuffer().owner();
    nodes.holdIdlePeers(2);
    try {
      List<Address> idle =
          nodes.await(nodes.rdma().connections()).stream()
              .map(RdmaConnection::peer)
              .filter(peer -> !peer.equals(second))
              .toList();
      assertThat(idle).hasSize(4);
      assertThat(nodes.threadCounts().orElseThrow().after().remora()).isPositive();
      nodes.checkIdlePeers();

      nodes.await(nodes.rdma().disconnect(idle.getFirst()));
      assertThatThrownBy(nodes::checkIdlePeers).hasMessageStartingWith("1 of the 2 idle peers");
    } finally {
      nodes.holdIdlePeers(0);
    }
  }

  @Test
  void rowsThatDidNotMoveFailTheirCheck() {
    try (Load load = Load.of(nodes, Case.of(Operation.ROWS, 16, 1))) {
      load.prepare(1);
      assertThatThrownBy(load::check).isInstanceOf(Mismatch.class);
    }
  }

  private static void measure(Operation operation, RegionPair regions, RdmaOp op) {
    Case what = Case.of(operation, 4096, 4);
    new Trial(nodes, PLAN, what, new Moves(nodes, what, regions, op)).measure(_ -> {});
  }
}
