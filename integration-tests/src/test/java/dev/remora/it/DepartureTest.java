package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.typed.Down;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of handles when a node leaves the cluster, or is put out of it. */
@Tag("slow")
class DepartureTest {
  private static final Duration LEASE = Duration.ofHours(1);
  private static final ByteString REPLY = ByteString.fromString("a large reply");

  private final Nodes nodes = new Nodes("auto");

  @AfterEach
  void stop() {
    nodes.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void leavingNodeServesItsLastReplyUntilTheReaderReleasesIt(boolean handedOver) {
    String patient =
        """
        remora.drain-timeout = 1h
        pekko.coordinated-shutdown.phases.cluster-exiting-done.timeout = 1h
        pekko.cluster.quarantine-removed-node-after = 1h
        """;
    Member reader = nodes.start(patient);
    Member leaving = nodes.start(patient);
    Nodes.join(reader, leaving);
    // A singleton still replies in this phase, once its node is exiting.
    var reply = new CompletableFuture<RdmaBuffer>();
    CoordinatedShutdown.get(leaving.kit().system())
        .addTask(
            CoordinatedShutdown.PhaseClusterExiting(),
            "reply",
            () ->
                CompletableFuture.runAsync(
                        () ->
                            await()
                                .atMost(PATIENCE)
                                .until(
                                    () ->
                                        leaving
                                            .cluster()
                                            .selfMember()
                                            .status()
                                            .equals(MemberStatus.exiting())))
                    .thenCompose(
                        _ ->
                            handedOver
                                ? handOver(leaving.rdma())
                                : leaving.rdma().offer(REPLY, LEASE))
                    .thenAccept(reply::complete)
                    .thenApply(_ -> Done.done()));

    leaving.kit().system().terminate();
    await().atMost(PATIENCE).until(() -> reader.cluster().state().members().size() == 1);

    assertThat(get(reader.rdma().read(get(reply)))).isEqualTo(REPLY);
    get(reader.rdma().release(get(reply)));
    get(leaving.kit().system().getWhenTerminated());
  }

  private static CompletionStage<RdmaBuffer> handOver(Rdma rdma) {
    return rdma.allocate(REPLY.size())
        .thenCompose(
            region -> rdma.write(REPLY, region.buffer()).thenCompose(_ -> region.handOver(LEASE)));
  }

  @Test
  void offerThatNobodyReleasesDelaysTheShutdownOnlyByTheDrainTimeout() {
    Member node =
        nodes.start(
            "remora.drain-timeout = 50ms,"
                + " pekko.coordinated-shutdown.phases.cluster-exiting-done.timeout = 1h");
    get(node.rdma().offer(REPLY, LEASE));

    node.kit().system().terminate();

    assertThat(node.kit().system().getWhenTerminated()).succeedsWithin(PATIENCE);
  }

  @Test
  void downedNodeBlamesItselfAndNotItsHealthyPeer() {
    Member healthy = nodes.start();
    Member downed = nodes.start("pekko.cluster.run-coordinated-shutdown-when-down = off");
    Nodes.join(healthy, downed);
    RdmaBuffer own = get(downed.rdma().allocate(8)).buffer();
    RdmaBuffer far = get(healthy.rdma().allocate(8)).buffer();
    downed.faults().holds = _ -> true;
    var waiting = downed.rdma().run(RdmaOp.put(far, own).withTimeout(PATIENCE));

    downed.cluster().manager().tell(new Down(downed.address()));

    Results.failure(waiting, Reason.SHUT_DOWN);
    refusal(downed.rdma().put(own, far), Reason.SHUT_DOWN);
    healthy.cluster().manager().tell(new Down(healthy.address()));
  }

  @Test
  void removalIsSeenUnderClassicRemoting() {
    String classic =
        """
        pekko.remote.artery.enabled = off
        pekko.remote.classic.netty.tcp { hostname = "127.0.0.1", port = 0 }
        remora.connect-timeout = 1h
        """;
    Member a = nodes.start(classic);
    Member b = nodes.start(classic);
    Nodes.join(a, b);
    RdmaBuffer own = get(a.rdma().allocate(8)).buffer();
    RdmaBuffer far = get(b.rdma().allocate(8)).buffer();
    get(a.rdma().put(own, far));

    Nodes.stop(b);

    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () -> {
              var put = a.rdma().run(RdmaOp.put(own, far).withTimeout(Duration.ofSeconds(1)));
              assertThat(refusal(put, Reason.STALE_HANDLE)).contains("has left the cluster");
            });
  }
}
