package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.failure;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaInbox;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.StandInFabric;
import dev.remora.internal.verbs.StandIns;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Nodes.Member;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Striping and failover over many NICs, with a stand-in libibverbs. */
class NicRailsTest {
  private static final int NICS = 8;
  private static final int SIZE = 32 << 20;

  @Test
  @Tag("slow")
  void eightNics(@TempDir Path folder) {
    StandIns.buildIn(folder)
        .withDevices(IntStream.range(0, NICS).mapToObj(NicRailsTest::name).toArray(String[]::new))
        .runTests(Cases.class);
  }

  private static String name(int nic) {
    return "mlx5_" + nic;
  }

  static class Cases {
    private static final String QUICK =
        "remora { verbs.stripe = on, paths { first-rest = 20ms, longest-rest = 200ms } }\n";

    private final Nodes nodes = new Nodes("auto");
    private Member a;
    private Member b;
    private RdmaRegion onA;
    private RdmaRegion onB;
    private long seed;

    @AfterEach
    void stop() {
      nodes.close();
      IntStream.range(0, NICS).forEach(it -> StandInFabric.plug(it, 0));
    }

    @Test
    void allNicsCarryAMoveAndItsRegionIsCountedOnce() {
      var meters = new SimpleMeterRegistry();
      a = nodes.start(QUICK, Faults.without("shm"), RdmaMetricsSetup.create(meters));
      b = nodes.start(QUICK, Faults.without("shm"));
      allocate();
      awaitPaths(NICS);

      for (boolean put : List.of(true, false)) {
        List<Long> before = posted();
        CabledPair.await()
            .until(
                () ->
                    move(put).equals("verbs")
                        && IntStream.range(0, NICS)
                            .allMatch(it -> posted().get(it) - before.get(it) >= 1 << 20));
      }
      assertThat(meters.get("remora.pinned").gauge().value()).isEqualTo(SIZE);
      assertThat(routes())
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, NICS)
                  .mapToObj(it -> "from %1$s to %1$s".formatted(name(it)))
                  .toList());
    }

    @Test
    void nicsFindTheirLikeOnARailOnlyFabricWhereTheMainOnesDoNotMeet() {
      // The first node has NICs 0 to 3, and each reaches only the other's 7 to 4.
      IntStream.range(0, NICS).forEach(it -> StandInFabric.plug(it, Math.min(it, 7 - it)));
      start(
          "device = mlx5_0, other-devices = [mlx5_1, mlx5_2, mlx5_3]",
          "device = mlx5_4, other-devices = [mlx5_5, mlx5_6, mlx5_7]");
      awaitPaths(4);

      assertThat(routes())
          .containsExactlyInAnyOrder(
              "from mlx5_0 to mlx5_7",
              "from mlx5_1 to mlx5_6",
              "from mlx5_2 to mlx5_5",
              "from mlx5_3 to mlx5_4");
      assertThat(List.of(move(true), move(false))).containsOnly("verbs");
      assertAtomicsAndSendsWork();

      RdmaRegion placed = get(a.rdma().allocate(1000, RegionOptions.defaults().withNic("mlx5_2")));
      long before = StandInFabric.bytesPosted("mlx5_2");
      assertThat(get(a.rdma().put(placed.buffer(), onB.buffer())).transport()).isEqualTo("verbs");
      assertThat(StandInFabric.bytesPosted("mlx5_2") - before).isGreaterThanOrEqualTo(1000);
    }

    @Test
    void movesOutliveEachNicAndReturnFromTcp() {
      start(
          "device = mlx5_0, other-devices = [mlx5_1]", "device = mlx5_0, other-devices = [mlx5_1]");
      awaitPaths(2);

      StandInFabric.plug(0, -1);
      move(true);
      CabledPair.await().until(() -> move(true).equals("verbs"));
      assertSendsWork();

      StandInFabric.plug(1, -1);
      move(false);
      assertThat(move(true)).isEqualTo("tcp");

      StandInFabric.plug(0, 0);
      StandInFabric.plug(1, 0);
      awaitPaths(2);
      assertThat(move(true)).isEqualTo("verbs");
      assertAtomicsAndSendsWork();
    }

    @Test
    void sequencesKeepTheirOrderAndPlacedMemoryFailsOver() {
      start(
          "device = mlx5_0, other-devices = [mlx5_1]", "device = mlx5_0, other-devices = [mlx5_1]");
      RdmaRegion placed = get(a.rdma().allocate(8, RegionOptions.defaults().withNic("mlx5_1")));
      RdmaBuffer near = onA.buffer().slice(0, 8);
      RdmaOp copy =
          RdmaOp.sequence(
              List.of(
                  RdmaOp.get(onB.buffer().slice(0, 8), near),
                  RdmaOp.put(near, onB.buffer().slice(8, 8))));
      for (int nic = 0; nic < 2; nic++) {
        awaitPaths(2);
        Bytes.fill(onB.segment(), ++seed);
        Bytes.fill(placed.segment(), ++seed);
        StandInFabric.plug(nic, -1);

        get(a.rdma().put(placed.buffer(), onB.buffer()));
        get(a.rdma().run(copy));

        Bytes.assertSame(onB.segment().asSlice(8, 8), placed.segment());
        StandInFabric.plug(nic, 0);
      }
    }

    @Test
    void memoryThatIsPlacedOnNicsOfTwoRailsFailsOver() {
      String three = QUICK + "remora.verbs { device = mlx5_0, other-devices = [mlx5_1, mlx5_2] }";
      Faults ofA = Faults.without("shm");
      a = nodes.start(three, ofA);
      b = nodes.start(three, Faults.without("shm"));
      allocate();
      awaitPaths(3);
      RdmaRegion near = get(a.rdma().allocate(1000, RegionOptions.defaults().withNic("mlx5_1")));
      RdmaRegion far = get(b.rdma().allocate(1000, RegionOptions.defaults().withNic("mlx5_2")));
      long before = StandInFabric.bytesPosted("mlx5_1");
      get(a.rdma().put(near.buffer(), far.buffer()));
      assertThat(StandInFabric.bytesPosted("mlx5_1") - before).isGreaterThanOrEqualTo(1000);
      Bytes.fill(near.segment(), ++seed);

      StandInFabric.plug(2, -1);

      assertThat(get(a.rdma().put(near.buffer(), far.buffer())).transport()).isEqualTo("verbs");
      Bytes.assertSame(far.segment(), near.segment());
      assertThat(ofA.sent)
          .anyMatch(
              it ->
                  it.message() instanceof Wire.Fence fence
                      && fence.path().equals(PathId.between(1, 2)));
      Bytes.fill(far.segment(), ++seed);
      get(a.rdma().get(far.buffer(), near.buffer()));
      Bytes.assertSame(near.segment(), far.segment());
    }

    @Test
    void pairWithOneNicReturnsFromTcpWithoutFailingAnOperation() {
      StandInFabric.plug(0, -1);
      start("device = mlx5_0, other-devices = []", "device = mlx5_0, other-devices = []");
      TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
      RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults(), probe.ref()));
      Supplier<String> signal =
          () -> {
            String transport = get(a.rdma().run(RdmaOp.signal(inbox, 1))).transport();
            probe.receiveMessage(PATIENCE).release();
            return transport;
          };
      assertThat(List.of(move(true), signal.get())).containsOnly("tcp");

      StandInFabric.plug(0, 0);

      CabledPair.await()
          .until(() -> List.of(move(true), signal.get()).equals(List.of("verbs", "verbs")));
    }

    @Test
    void staleHandleIsNoFailureOfItsPath() {
      var meters = new SimpleMeterRegistry();
      String two = QUICK + "remora.verbs { device = mlx5_0, other-devices = [mlx5_1] }";
      a = nodes.start(two, Faults.without("shm"), RdmaMetricsSetup.create(meters));
      b = nodes.start(two, Faults.without("shm"));
      allocate();
      awaitPaths(2);
      RdmaRegion dead = get(b.rdma().allocate(SIZE));
      RdmaBuffer shared = get(onB.share(Grant.readWrite()));
      get(dead.release());
      get(onB.revoke(shared));
      Bytes.fill(onA.segment(), 9);

      failure(a.rdma().put(onA.buffer(), dead.buffer()), Reason.STALE_HANDLE);
      failure(a.rdma().put(onA.buffer(), shared), Reason.STALE_HANDLE);

      Bytes.assertZero(onB.segment());
      awaitPaths(2);
      assertThat(meters.get("remora.paths.failures").functionCounters())
          .allMatch(it -> it.count() == 0);
    }

    private void assertSendsWork() {
      TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
      RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults(), probe.ref()));
      assertThat(get(a.rdma().run(RdmaOp.signal(inbox, 1))).transport()).isEqualTo("verbs");
      probe.receiveMessage(PATIENCE).release();
    }

    private void assertAtomicsAndSendsWork() {
      RdmaBuffer word = get(b.rdma().allocate(8)).buffer();
      get(a.rdma().run(RdmaOp.fetchAdd(word, 5)));
      assertThat(get(a.rdma().run(RdmaOp.fetchAdd(word, 1))).previous()).isEqualTo(5);
      assertSendsWork();
    }

    private void start(String ofA, String ofB) {
      a = nodes.start(QUICK + "remora.verbs { " + ofA + " }", Faults.without("shm"));
      b = nodes.start(QUICK + "remora.verbs { " + ofB + " }", Faults.without("shm"));
      allocate();
    }

    private void allocate() {
      onA = get(a.rdma().allocate(SIZE));
      onB = get(b.rdma().allocate(SIZE));
    }

    private String move(boolean put) {
      Bytes.fill((put ? onA : onB).segment(), ++seed);
      RdmaBuffer far = RdmaBuffer.fromBytes(onB.buffer().toBytes());
      String transport =
          get(put ? a.rdma().put(onA.buffer(), far) : a.rdma().get(far, onA.buffer())).transport();
      Bytes.assertSame(onA.segment(), onB.segment());
      return transport;
    }

    /** Keeps the peer at work, since the paths of an idle one are left alone. */
    private void awaitPaths(int onVerbs) {
      CabledPair.await()
          .until(
              () -> {
                get(a.rdma().get(onB.buffer().slice(0, 0), onA.buffer()));
                return routes().size() == onVerbs;
              });
    }

    private List<String> routes() {
      return CabledPair.pathsUp(a).stream()
          .filter(it -> it.transport().equals("verbs"))
          .map(RdmaConnection::route)
          .toList();
    }

    private static List<Long> posted() {
      return IntStream.range(0, NICS).mapToObj(it -> StandInFabric.bytesPosted(name(it))).toList();
    }
  }
}
