package dev.remora.it;

import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaException;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.verbs.StandIns;
import dev.remora.it.Nodes.Member;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes with an EFA. The classes at its end run in a JVM with a stand-in libibverbs. */
@Tag("slow")
class EfaNodesTest {
  @Test
  void transportChoiceAndGpuMemory(@TempDir Path folder) {
    StandInDriver.load();
    System.out.println(
        StandIns.buildIn(folder)
            .withDevices("efa_0", "efa_nowrite", "efa_lossy")
            .runTests(Choice.class, DmaBuf.class));
  }

  static class DmaBuf extends GpuContract {
    DmaBuf() {
      super("verbs", 0, false);
    }
  }

  static class Choice {
    @Test
    void senderLearnsThatAnInboxHasLostItsMessageAndReconnects() {
      try (Nodes nodes = new Nodes("verbs")) {
        Member owner = nodes.start("remora.verbs.device = efa_lossy");
        Rdma sender = nodes.start("remora.verbs.device = efa_0").rdma();
        TestProbe<RdmaArrival> arrivals = owner.kit().createTestProbe();
        RdmaInbox inbox =
            get(
                owner
                    .rdma()
                    .openInbox(InboxOptions.defaults().withMaxMessageSize(5000), arrivals.ref()));
        RdmaOp send = RdmaOp.send(get(sender.allocate(5000)).buffer(), inbox);

        assertThat(sender.run(send))
            .failsWithin(Duration.ofMinutes(1))
            .withThrowableThat()
            .extracting(it -> RdmaException.from(it).failure().reason())
            .isEqualTo(RdmaResult.Reason.TRANSPORT_ERROR);
        get(sender.run(send));
        assertThat(arrivals.receiveMessage().length()).isEqualTo(5000);
      }
    }

    @Test
    void nodeWhoseEfaLacksRdmaWriteTakesTcpWithTheSameHandle() {
      try (Nodes nodes = new Nodes("auto")) {
        Member owner = nodes.start("remora.verbs.device = efa_0", Faults.without("shm"));
        RdmaRegion target = get(owner.rdma().allocate(1_000_000));

        assertThat(TransportChoiceTest.put(nodes.start("remora.verbs.device = efa_0"), target))
            .isEqualTo("verbs");
        assertThat(
                TransportChoiceTest.put(nodes.start("remora.verbs.device = efa_nowrite"), target))
            .isEqualTo("tcp");
      }
    }
  }
}
