package dev.remora;

import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.memory.GrantRef;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PoolTest {
  private static final int MIB = 1 << 20;
  private static final Duration LEASE = Duration.ofMinutes(10);

  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
  private final ActorSystem<Void> system =
      ActorSystem.create(
          Behaviors.empty(),
          "pool",
          ActorSystemSetup.create(
              BootstrapSetup.create(
                  ConfigFactory.load(
                      ConfigFactory.parseString(
                          "remora { limits.pinned-bytes = 8MiB, pool.max-idle = 4MiB }"))),
              RdmaMetricsSetup.create(registry)));
  private final Rdma rdma = Rdma.get(system);

  @AfterEach
  void stop() {
    system.terminate();
    get(system.getWhenTerminated());
  }

  private RdmaBuffer offer(int size) {
    return get(rdma.offer(ByteString.fromArrayUnsafe(new byte[size]), LEASE));
  }

  private void awaitPinned(long bytes) {
    await()
        .untilAsserted(
            () ->
                assertThat(registry.get("remora.pinned").gauge().value())
                    .isEqualTo((double) bytes));
  }

  @Test
  void keepsNoMoreThanItsLimitAndNothingThatIsLarger() {
    Stream.generate(() -> offer(MIB)).limit(7).toList().forEach(it -> get(rdma.release(it)));
    awaitPinned(4 * MIB);
    assertThat(registry.get("remora.pool.idle").gauge().value()).isEqualTo(4.0 * MIB);

    RdmaBuffer large = offer(5 * MIB + 1);
    awaitPinned(5 * MIB + 1);
    get(rdma.release(large));
    awaitPinned(0);
  }

  @Test
  void idleMemoryGivesWayToAllocationsMadeAtOnce() {
    get(rdma.release(offer(4 * MIB)));

    Stream.generate(() -> rdma.allocate(2 * MIB)).limit(4).toList().forEach(Results::get);

    assertThat(refusal(rdma.offer(ByteString.fromString("x"), LEASE), Reason.OUT_OF_MEMORY))
        .contains("pinned-bytes");
  }

  @Test
  void memoryThatIsStillBeingFreedFailsNoOffer() {
    for (int i = 0; i < 20; i++) {
      get(rdma.release(offer(5 * MIB)));
    }
    awaitPinned(0);
  }

  @Test
  void failedReadsAndWritesGiveTheirMemoryBack() {
    RdmaRegion gone = get(rdma.allocate(MIB));
    get(gone.release());

    for (int i = 0; i < 10; i++) {
      refusal(rdma.read(gone.buffer()), Reason.STALE_HANDLE);
      refusal(
          rdma.write(ByteString.fromArrayUnsafe(new byte[MIB]), gone.buffer()),
          Reason.STALE_HANDLE);
    }

    awaitPinned(MIB);
  }

  @Test
  void leaseGivesTheMemoryBack() {
    get(rdma.offer(ByteString.fromArrayUnsafe(new byte[MIB]), Duration.ofMillis(1)));

    await().until(() -> registry.get("remora.pool.idle").gauge().value() == MIB);
  }

  @Test
  void readOfMoreThanAnArrayHoldsIsRefusedBeforeAnyAllocation() {
    var handle = offer(1).handle();
    var grant = new GrantRef(0, 1, 0, 0, 1L << 31, true);

    assertThat(
            refusal(
                rdma.read(new RdmaBuffer(new Handle(handle.owner(), grant, 0, 1L << 31))),
                Reason.INVALID))
        .contains("read slices");
  }

  @Test
  void stoppedNodeRefuses() {
    RdmaBuffer open = offer(1);
    get(rdma.release(offer(1)));
    stop();

    refusal(rdma.offer(ByteString.fromString("x"), LEASE), Reason.SHUT_DOWN);
    refusal(rdma.read(open), Reason.SHUT_DOWN);
  }
}
