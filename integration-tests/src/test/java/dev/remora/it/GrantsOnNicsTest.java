package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.StandInFabric;
import dev.remora.internal.verbs.StandIns;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What offers and shares cost on a NIC. The class at its end runs with a stand-in libibverbs. */
@Tag("slow")
class GrantsOnNicsTest {
  @Test
  void grantsOnConnectX(@TempDir Path folder) {
    StandInDriver.load();
    StandIns.buildIn(folder).withDevices("mlx5_0", "mlx5_1").runTests(Cases.class);
  }

  static class Cases extends ThreeNodes {
    private static final Duration LEASE = Duration.ofHours(1);
    private static final int ROUNDS = 600;

    Cases() {
      super("verbs");
    }

    private static ByteString numbered(int round) {
      return ByteString.fromString("offer %5d".formatted(round));
    }

    @Test
    void offersNeedNoRegistrationEachAndNoOldOneComesBackToLife() {
      List<RdmaBuffer> old = new ArrayList<>();
      get(b.rdma().read(get(a.rdma().allocate(8)).buffer()));
      long before = StandInFabric.registrations();

      for (int round = 0; round < ROUNDS; round++) {
        RdmaBuffer offer = get(a.rdma().offer(numbered(round), LEASE));
        assertThat(get(b.rdma().read(offer))).isEqualTo(numbered(round));
        get(a.rdma().release(offer));
        old.add(offer);
      }

      assertThat(StandInFabric.registrations() - before).isLessThan(ROUNDS / 20);
      assertThat(old).map(it -> List.of(it.addr(), it.rkey())).doesNotHaveDuplicates();
      refusal(b.rdma().read(old.getLast()), Reason.STALE_HANDLE);
    }

    @Test
    void regionAndItsSharesAreOneRegistrationOnEachNicWithRelaxedOrdering() {
      long before = StandInFabric.registrations();
      long relaxedBefore = StandInFabric.relaxedRegistrations();
      RdmaRegion region = filled(c.rdma(), 8L * ROUNDS, 1);

      List<RdmaBuffer> shares =
          LongStream.range(0, ROUNDS)
              .mapToObj(i -> get(region.share(Grant.readOnly().withRange(8 * i, 8))))
              .toList();

      assertThat(StandInFabric.registrations() - before).isEqualTo(2);
      assertThat(StandInFabric.relaxedRegistrations() - relaxedBefore).isEqualTo(2);
      assertThat(get(b.rdma().read(shares.getLast())).toArray())
          .isEqualTo(region.segment().asSlice(8L * (ROUNDS - 1)).toArray(ValueLayout.JAVA_BYTE));
      get(region.release());
    }

    @Test
    void nicThatFailsToBindServesItsGrantsAsRegistrations() {
      Member node = nodes.start();
      RdmaRegion region = filled(node.rdma(), 64, 1);
      RdmaRegion copy = get(b.rdma().allocate(64));
      StandInFabric.failBinds(true);
      RdmaBuffer share;
      try {
        share = get(region.share(Grant.readOnly()));
      } finally {
        StandInFabric.failBinds(false);
      }

      get(b.rdma().get(share, copy.buffer()));
      Bytes.assertSame(copy.segment(), region.segment());
      get(region.release());
      refusal(b.rdma().get(region.buffer(), copy.buffer()), Reason.STALE_HANDLE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mlx5_0", "mlx5_1"})
    void peersAreShutOutWhileAPostedBufferHoldsUpTheRelease(String nic) {
      Member owner = nodes.start("remora.verbs { device = mlx5_0, other-devices = all }");
      RdmaRegion region = get(owner.rdma().allocate(64, RegionOptions.defaults().withNic(nic)));
      var options = InboxOptions.defaults().withSlots(0).withMaxMessageSize(64);
      TestProbe<RdmaArrival> receiver = owner.kit().createTestProbe();
      RdmaInbox inbox = get(owner.rdma().openInbox(options, receiver.ref()));
      get(owner.rdma().postReceive(inbox, region.buffer()));
      RdmaOp put = RdmaOp.put(filled(b.rdma(), 64, 1).buffer(), region.buffer());
      get(run(b, put));

      var released = region.release().toCompletableFuture();

      await().untilAsserted(() -> refusal(run(b, put), Reason.STALE_HANDLE));
      assertThat(released).isNotDone();
      get(owner.rdma().closeInbox(inbox));
      get(released);
    }

    @Test
    void gpuMemoryThatNicsMayNotReachIsStaged() {
      StandInDriver.load();
      Member node = nodes.start("remora.verbs.gpudirect = off");
      OnGpu source = OnGpu.of(node, 0, 100).filled(1);
      OnGpu target = OnGpu.of(b, 0, 100);

      assertThat(get(node.rdma().put(source.buffer(), target.buffer())).isStaged()).isTrue();
      target.assertHolds(source.bytes());
    }
  }
}
