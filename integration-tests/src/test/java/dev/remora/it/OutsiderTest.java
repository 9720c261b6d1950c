package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes that remoting reaches, but that are no members of the cluster. */
@Tag("slow")
class OutsiderTest {
  private final Nodes nodes = new Nodes("auto");

  @AfterEach
  void stop() {
    nodes.close();
  }

  private static void putFrom(Member from, Member to) {
    RdmaRegion source = filled(from.rdma(), 64, 1);
    RdmaRegion target = get(to.rdma().allocate(64));
    get(from.rdma().put(source.buffer(), target.buffer()));
    Bytes.assertSame(target.segment(), source.segment());
  }

  @Test
  void clientThatFallsSilentLosesItsConnectionAndAnIdleOneKeepsIt() {
    Member server = nodes.start("remora.connect-timeout = 3s");
    Member idle = nodes.start();
    Member dead = nodes.start();
    putFrom(idle, server);
    putFrom(dead, server);

    dead.faults().holds = _ -> true;

    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(get(server.rdma().connections()))
                    .map(RdmaConnection::peer)
                    .containsExactly(idle.address()));
    dead.faults().heal();
    await().until(() -> get(dead.rdma().connections()).isEmpty());
    putFrom(dead, server);
  }

  @Test
  void ownerOutsideTheClusterIsRefusedUntilItsNodeJoins() {
    Member here = nodes.start();
    Member there = nodes.start();
    TestProbe<Void> owner = there.kit().createTestProbe();
    ActorRef<Void> remote =
        ActorRefResolver.get(here.kit().system())
            .resolveActorRef(
                ActorRefResolver.get(there.kit().system()).toSerializationFormat(owner.ref()));
    var options = RegionOptions.defaults().withOwner(remote);

    assertThat(refusal(here.rdma().allocate(8, options), Reason.INVALID))
        .contains(there.address().toString(), "withLease");

    Nodes.join(here, there);
    RdmaRegion region = get(here.rdma().allocate(8, options));
    owner.stop();
    get(region.whenReleased());
  }

  @ParameterizedTest
  @CsvSource({"on,on", "off,on", "on,off"})
  void untrustedModeLetsOperationsThroughOnce(String first, String second) {
    String setting = "pekko.remote.artery.untrusted-mode = ";
    Member a = nodes.start(setting + first);
    Member b = nodes.start(setting + second);
    RdmaRegion word = get(b.rdma().allocate(8));
    RdmaBuffer onB = get(b.rdma().allocate(8)).buffer();

    // The first message between the two is a forwarded operation, which must not run twice.
    var both = List.of(RdmaOp.put(onB, onB), RdmaOp.fetchAdd(word.buffer(), 1));
    get(a.rdma().run(RdmaOp.sequence(both).withTimeout(Duration.ofSeconds(15))));
    putFrom(a, b);
    putFrom(b, a);

    assertThat(get(b.rdma().run(RdmaOp.fetchAdd(word.buffer(), 0))).previous()).isOne();
  }
}
