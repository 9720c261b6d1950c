package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.StandInFabric;
import dev.remora.internal.verbs.StandIns;
import dev.remora.it.Nodes.Member;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default settings on several NICs. The class at its end runs with a stand-in libibverbs. */
@Tag("long")
class NicDefaultsTest {
  @Test
  void defaultsSuitTheNics(@TempDir Path folder) {
    StandIns.buildIn(folder)
        .withDevices("mlx5_0", "efa_0", "irdma0", "hns_0")
        .runTests(Cases.class);
  }

  static class Cases {
    @Test
    void sendIntoAPostedBufferOnHnsHasAllItsBytesWhenItCompletes() {
      try (Nodes nodes = new Nodes("verbs")) {
        Member a = nodes.start("remora.verbs.device = hns_0");
        Member b = nodes.start("remora.verbs.device = hns_0");
        RdmaRegion source = filled(a.rdma(), 64, 1);
        RdmaRegion target = get(b.rdma().allocate(64));
        var options = InboxOptions.defaults().withSlots(0).withMaxMessageSize(64);
        TestProbe<RdmaArrival> receiver = b.kit().createTestProbe();
        RdmaInbox inbox = get(b.rdma().openInbox(options, receiver.ref()));
        get(b.rdma().postReceive(inbox, target.buffer()));

        get(a.rdma().run(RdmaOp.send(source.buffer(), inbox)));

        Bytes.assertSame(target.segment(), source.segment());
      }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mlx5_0", "efa_0"})
    void longTransferLeavesLittleInTheSendQueueForAShortOneToWaitBehind(String device) {
      try (Nodes nodes = new Nodes("verbs")) {
        Rdma a = nodes.start("remora.verbs.device = " + device).rdma();
        Rdma b = nodes.start("remora.verbs.device = " + device).rdma();
        RdmaRegion source = filled(a, 32 << 20, 1);
        RdmaRegion target = get(b.allocate(32 << 20));
        StandInFabric.takeMostQueuedBytes();

        get(a.put(source.buffer(), target.buffer()));

        assertThat(StandInFabric.takeMostQueuedBytes()).isBetween(1L << 20, 5L << 20);
        Bytes.assertSame(target.segment(), source.segment());
      }
    }

    @Test
    void putOutlastsFiveSecondsWithoutAFabric() {
      try (Nodes nodes = new Nodes("verbs")) {
        Member a = nodes.start("remora.verbs.device = mlx5_0");
        RdmaRegion target = get(nodes.start("remora.verbs.device = mlx5_0").rdma().allocate(100));
        TransportChoiceTest.put(a, target);

        StandInFabric.interruptFor(Duration.ofSeconds(5));

        assertThat(TransportChoiceTest.put(a, target)).isEqualTo("verbs");
      }
    }

    @Test
    void inboxOnANicWithoutSharedReceiveQueuesIsReachedOverVerbs() {
      try (Nodes nodes = new Nodes("auto")) {
        Member owner = nodes.start("remora.verbs.device = irdma0", Faults.without("shm"));
        Member sender = nodes.start("remora.verbs.device = irdma0");
        TestProbe<RdmaArrival> arrivals = owner.kit().createTestProbe();
        RdmaInbox inbox = get(owner.rdma().openInbox(InboxOptions.defaults(), arrivals.ref()));

        var sent = get(sender.rdma().run(RdmaOp.send(filled(sender.rdma(), 8, 1).buffer(), inbox)));

        assertThat(sent.transport()).isEqualTo("verbs");
        assertThat(arrivals.receiveMessage().length()).isEqualTo(8);
        assertThat(TransportChoiceTest.put(sender, get(owner.rdma().allocate(100))))
            .isEqualTo("verbs");
      }
    }
  }
}
