package dev.remora.internal.benchmarks;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.RdmaOp;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
@Timeout(120)
class CaseTest {
  private static final Plan PLAN =
      new Plan("shm", List.of(), List.of(), 4, 1, Duration.ofMillis(5));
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
  @EnumSource
  void anOperationThatSkipsBytesGetsNoFigure(Operation operation) {
    RegionPair regions = nodes.allocate(4096);
    var halfDone = new Case(nodes, regions, PLAN, operation, regions.op(operation, 2048));

    assertThatThrownBy(halfDone::measure).isInstanceOf(Mismatch.class);
  }

  @Test
  void aFailedOperationEndsTheRunWithItsReason() {
    RegionPair released = nodes.allocate(4096);
    RdmaOp stale = released.op(Operation.PUT);
    released.release();
    var failing = new Case(nodes, nodes.allocate(4096), PLAN, Operation.PUT, stale);

    assertThatThrownBy(failing::measure).hasMessageStartingWith("STALE_HANDLE: ");
  }
}
