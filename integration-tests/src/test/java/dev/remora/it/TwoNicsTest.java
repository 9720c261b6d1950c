package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RegionOptions;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.Cable;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Two nodes that each open both ends of a cable, on Soft-RoCE. */
@Tag("verbs")
@ExtendWith(Cable.class)
@Tag("long")
class TwoNicsTest {
  private static final String SETTINGS =
      "remora.verbs { device = rxe_near, other-devices = [rxe_far] }";
  private static final int SIZE = 300_000;

  private static long sentFromFar() throws IOException {
    return Long.parseLong(
        Files.readString(Path.of("/sys/class/net/far/statistics/tx_bytes")).strip());
  }

  @Test
  void placedRegionSendsThroughItsNicAndGpuMemoryThatItRefusesIsStaged() throws IOException {
    StandInDriver.load();
    try (Nodes nodes = new Nodes("verbs")) {
      Member a = nodes.start(SETTINGS);
      Member b = nodes.start(SETTINGS);
      RdmaRegion placed = get(a.rdma().allocate(SIZE, RegionOptions.defaults().withNic("rxe_far")));
      RdmaRegion plain = get(b.rdma().allocate(SIZE));
      RdmaRegion back = get(b.rdma().allocate(SIZE));
      Bytes.fill(placed.segment(), 1);
      long before = sentFromFar();

      get(ThreeNodes.run(a, RdmaOp.put(placed.buffer(), plain.buffer())));
      get(ThreeNodes.run(b, RdmaOp.get(placed.buffer(), back.buffer())));

      assertThat(sentFromFar() - before).isGreaterThan(2 * SIZE);
      Bytes.assertSame(plain.segment(), placed.segment());
      Bytes.assertSame(back.segment(), placed.segment());

      // This put is read back, and its signal takes the other NIC.
      TestProbe<RdmaArrival> probe = a.kit().createTestProbe();
      RdmaInbox inbox = get(a.rdma().openInbox(InboxOptions.defaults(), probe.ref()));
      Bytes.fill(plain.segment(), 3);
      get(ThreeNodes.run(b, RdmaOp.put(plain.buffer(), placed.buffer()).notifying(inbox, 1)));
      probe.receiveMessage(PATIENCE).release();
      Bytes.assertSame(placed.segment(), plain.segment());

      OnGpu source = OnGpu.of(a, 0, SIZE).filled(2);
      OnGpu target = OnGpu.of(b, 1, SIZE);
      var done = get(ThreeNodes.run(a, RdmaOp.put(source.buffer(), target.buffer())));

      assertThat(List.of(done.transport(), done.isStaged())).isEqualTo(List.of("verbs", true));
      target.assertHolds(source.bytes());

      RdmaInbox direct =
          get(
              a.rdma()
                  .openInbox(
                      InboxOptions.defaults().withSlots(0).withMaxMessageSize(SIZE), probe.ref()));
      get(a.rdma().postReceive(direct, source.buffer()));
      get(ThreeNodes.run(b, RdmaOp.send(plain.buffer(), direct)));
      source.assertHolds(plain.segment());
    }
  }
}
