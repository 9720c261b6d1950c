package dev.remora.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Grant;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.internal.simulation.ScriptedDevice;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.spi.ChunkStatus;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.Test;

class RegionsTest extends TwoNodes {
  private RdmaRegion allocate(RegionOptions options) {
    return sim.get(a.rdma.allocate(4096, options));
  }

  private RdmaRegion allocate() {
    return allocate(RegionOptions.defaults());
  }

  private boolean isRegistered(RdmaBuffer buffer, ScriptedDevice device) {
    return device
        .numbersOf(ScriptedDevice.Part.REGISTRATION)
        .contains(RdmaInternals.handleOf(buffer).grant().key());
  }

  @Test
  void leaseOfAnyLengthReleasesItsRegionWhenItEnds() {
    RdmaRegion region = allocate(RegionOptions.defaults().withLease(Duration.ofDays(400)));
    sim.advance(Duration.ofDays(400).minusNanos(1));
    assertThat(region.whenReleased()).isNotDone();
    sim.advance(Duration.ofNanos(1));
    assertThat(region.whenReleased()).isCompleted();
  }

  @Test
  void leaseOfAGrantEndsOnlyThatGrant() {
    RdmaRegion region = allocate();
    RdmaBuffer shared = sim.get(region.share(Grant.readOnly().withLease(Duration.ofSeconds(1))));
    sim.advanceMillis(999);
    assertThat(isRegistered(shared, a.shm)).isTrue();
    sim.advanceMillis(1);
    assertThat(isRegistered(shared, a.shm)).isFalse();
    sim.get(run(RdmaOp.put(region.buffer(), onB)));
  }

  @Test
  void handOverReplacesTheOwnerAndTheLease() {
    ActorRef<Object> owner = sim.receiver(_ -> {});
    RdmaRegion kept = allocate(RegionOptions.defaults().withOwner(owner));
    RdmaRegion handed =
        allocate(RegionOptions.defaults().withOwner(owner).withLease(Duration.ofSeconds(1)));
    sim.get(handed.handOver(Duration.ofSeconds(5)));
    sim.stop(owner);
    sim.advanceMillis(4999);
    assertThat(kept.whenReleased()).isCompleted();
    assertThat(handed.whenReleased()).isNotDone();
    sim.advanceMillis(1);
    assertThat(handed.whenReleased()).isCompleted();
  }

  @Test
  void anotherNodeMayReleaseOnlyWhatWasHandedOver() {
    RdmaRegion region = allocate();
    sim.failure(b.rdma.release(region.buffer()), Reason.ACCESS_DENIED);
    sim.get(b.rdma.release(sim.get(region.handOver(Duration.ofHours(1)))));
    assertThat(region.whenReleased()).isCompleted();
  }

  @Test
  void releaseRefusesNewOperationsThenWaitsForOldOnesThenForTheDevicesAndFreesLast() {
    RdmaRegion region = allocate();
    WatchedLink link = manualLink();
    var running = run(RdmaOp.put(region.buffer(), onB));
    var released = region.release();
    sim.settle();
    sim.failure(run(RdmaOp.put(region.buffer(), onB)), Reason.STALE_HANDLE);
    assertThat(isRegistered(region.buffer(), a.shm)).isTrue();

    a.tcp.frozen = true;
    link.end(ChunkStatus.DONE);
    // A release is retried without a pause at first, so the actors rest only once time has passed.
    sim.run(100);
    sim.clock.advance(Duration.ofMillis(1), () -> {});
    sim.advanceMillis(5000);
    assertThat(running).isCompleted();
    assertThat(isRegistered(region.buffer(), a.shm)).isFalse();
    assertThat(region.segment().scope().isAlive()).isTrue();
    assertThat(released).isNotDone();

    a.tcp.frozen = false;
    sim.advanceMillis(1000);
    assertThat(released).isCompleted();
    assertThat(region.segment().scope().isAlive()).isFalse();
  }

  @Test
  void registrationThatOneDeviceRefusesIsUndoneOnTheOthers() {
    List<ScriptedDevice.Held> before = List.copyOf(a.shm.held);
    a.tcp.refuses.add("register");
    sim.failure(a.rdma.allocate(4096), Reason.UNREACHABLE);
    assertThat(a.shm.held).isEqualTo(before);
    assertThat(a.budget.regions()).isOne();
  }

  @Test
  void budgetRefusesWhatDoesNotFitUntilARegionIsReleased() {
    start("limits.pinned-bytes = 8KiB");
    RdmaRegion region = allocate();
    sim.advanceMillis(7000);
    assertThat(sim.failure(a.rdma.allocate(1), Reason.OUT_OF_MEMORY).message())
        .contains("8192 are in use", "7 s ago");
    sim.get(region.release());
    allocate();
    assertThat(a.budget.used()).isEqualTo(8192);
  }

  @Test
  void closeReleasesEveryRegionAndRefusesNewOnes() {
    RdmaRegion region = allocate();
    sim.get(a.close());
    assertThat(region.whenReleased()).isCompleted();
    assertThat(a.budget.used()).isZero();
    sim.failure(a.rdma.allocate(1), Reason.SHUT_DOWN);
  }
}
