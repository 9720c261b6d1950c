package dev.remora.it;

import static dev.remora.RdmaInternals.handleOf;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaDevice;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.memory.Home;
import dev.remora.internal.verbs.StandInFabric;
import dev.remora.internal.verbs.StandIns;
import dev.remora.it.Nodes.Member;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What needs NICs that no test machine has. The classes at its end run in a JVM with a stand-in
 * libibverbs.
 */
@Tag("long")
class StandInNicsTest {
  @Test
  void gpuDirectAndSeveralNics(@TempDir Path folder) {
    StandInDriver.load();
    StandIns standIns = StandIns.buildIn(folder).withDevices("mlx5_0", "mlx5_1");

    standIns.runTests(DmaBuf.class, Placed.class, PlacedWrites.class);
    standIns.withEnvironment("STANDIN_PEERMEM", "1").runTests(PeerMem.class);
  }

  /** GPU 0 exports dma-bufs, and GPU 1 does not. */
  static class DmaBuf extends GpuContract {
    DmaBuf() {
      super("verbs", 0, false);
    }

    @Test
    void memoryThatTheNicRefusesIsStaged() {
      OnGpu source = OnGpu.of(a, 1, 100).filled(1);
      OnGpu target = OnGpu.of(b, 0, 100);

      assertThat(get(a.rdma().put(source.buffer(), target.buffer())).isStaged()).isTrue();

      target.assertHolds(source.bytes());
    }
  }

  static class PeerMem extends GpuContract {
    PeerMem() {
      super("verbs", 1, false);
    }
  }

  static class Placed {
    private static final String SETTINGS =
        "remora.verbs { device = mlx5_0, other-devices = all, stripe = off }";
    private static final RegionOptions SECOND = RegionOptions.defaults().withNic("mlx5_1");

    private static void assertRunsOn(String device, Member runner, RdmaOp op) throws Throwable {
      long before = StandInFabric.bytesPosted(device);
      var done = get(runner.rdma().run(op));
      // One byte is read back after a put to a placed region.
      long readBack = op instanceof RdmaOp.Put ? 1 : 0;
      assertThat(StandInFabric.bytesPosted(device) - before)
          .as("%s on %s", op, device)
          .isEqualTo(done.bytes() + readBack);
    }

    @Test
    void placedRegionUsesItsNicForWhatThatCanDoAndTheMainOneForTheRest() throws Throwable {
      try (Nodes nodes = new Nodes("verbs")) {
        Member a = nodes.start(SETTINGS);
        Member b = nodes.start(SETTINGS);
        RdmaRegion placed = get(a.rdma().allocate(1000, SECOND));
        RdmaRegion plain = filled(a.rdma(), 1000, 2);
        RdmaRegion far = get(b.rdma().allocate(2000, SECOND));
        RdmaBuffer target = RdmaBuffer.fromBytes(far.buffer().toBytes());
        Bytes.fill(placed.segment(), 1);
        RdmaInbox inbox =
            get(
                b.rdma()
                    .openInbox(
                        InboxOptions.defaults(), b.kit().<RdmaArrival>createTestProbe().ref()));

        assertRunsOn("mlx5_1", a, RdmaOp.put(placed.buffer(), target));
        assertRunsOn("mlx5_0", a, RdmaOp.put(plain.buffer(), target.slice(1000, 1000)));
        Bytes.assertSame(far.segment().asSlice(0, 1000), placed.segment());
        Bytes.assertSame(far.segment().asSlice(1000), plain.segment());
        assertRunsOn(
            "mlx5_1", a, RdmaOp.getRows(target, new long[] {1000, 1500}, 500, placed.buffer()));
        Bytes.assertSame(placed.segment(), plain.segment());
        assertRunsOn("mlx5_1", b, RdmaOp.get(plain.buffer(), far.buffer()));
        assertRunsOn("mlx5_0", a, RdmaOp.put(List.of(placed.buffer(), plain.buffer()), target));
        assertRunsOn("mlx5_0", a, RdmaOp.fetchAdd(target.slice(0, 8), 1));
        assertRunsOn("mlx5_1", a, RdmaOp.put(placed.buffer(), target).notifying(inbox, 1));

        get(far.release());
        refusal(a.rdma().put(placed.buffer(), target), Reason.STALE_HANDLE);
        assertThat(
                refusal(
                    a.rdma().allocate(1, RegionOptions.defaults().withNic("mlx5_9")),
                    Reason.INVALID))
            .contains("mlx5_0", "mlx5_1");
      }
    }

    @Test
    void inventoryHasEveryDeviceAndSaysWhichAreOpen() {
      try (Nodes nodes = new Nodes("verbs")) {
        List<RdmaDevice> devices =
            get(nodes.start("remora.verbs { device = mlx5_1, stripe = off }").rdma().devices());

        assertThat(devices)
            .extracting(it -> it.name() + " " + it.isInUse())
            .containsExactly("mlx5_0 false", "mlx5_1 true");
        assertThat(devices.getFirst().ports())
            .singleElement()
            .matches(port -> port.state().equals("ACTIVE") && !port.gids().isEmpty());
      }
    }

    @Test
    void memoryThatNicsReachIsStagedOverLinkWithoutOne() {
      StandInDriver.load();
      try (Nodes nodes = new Nodes("auto")) {
        Member a = nodes.start(SETTINGS);
        Member b = nodes.start(SETTINGS);
        OnGpu source = OnGpu.of(a, 0, 5000).filled(1);
        OnGpu target = OnGpu.of(b, 0, 5000);

        var done = get(a.rdma().put(source.buffer(), target.buffer()));

        assertThat(handleOf(source.buffer()).grant().home().kind()).isEqualTo(Home.Kind.GPU_DIRECT);
        assertThat(List.of(done.transport(), done.isStaged())).isEqualTo(List.of("shm", true));
        target.assertHolds(source.bytes());
      }
    }
  }
}
