package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaArrival;
import dev.remora.RdmaEvent;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.manager.SimulatedNode;
import dev.remora.internal.model.PathId;
import dev.remora.internal.simulation.ScriptedDevice.Part;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest extends TwoNodes {
  private static final byte[] OFFER = new byte[Long.BYTES];

  private static Wire.Connect connect(long epoch) {
    return new Wire.Connect(PathId.MAIN, epoch, "shm", OFFER, List.of(), 0, 0);
  }

  @Test
  void firstOperationConnectsOverTheFastestTransportAndLaterOnesShareItsLink() {
    assertThat(sim.get(run(put(0))).transport()).isEqualTo("shm");
    sim.get(run(put(8)));
    assertThat(a.shm.connections()).containsExactly(Part.LINK);
    assertThat(b.shm.connections()).containsExactly(Part.PASSIVE_END);
    assertThat(a.tcp.dials).isZero();
    assertThat(a.events).singleElement().isInstanceOf(RdmaEvent.Connected.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dial", "accept", "connect"})
  void transportThatFailsIsFreedAndTheNextIsTried(String call) {
    a.shm.refuses.add(call);
    b.shm.refuses.add(call);
    assertThat(sim.get(run(put(0))).transport()).isEqualTo("tcp");
    assertThat(a.shm.connections()).isEmpty();
    assertThat(b.shm.connections()).isEmpty();
  }

  @Test
  void failureNamesWhyEachTransportWasNotUsed() {
    a.shm.refuses.add("dial");
    b.tcp.refuses.add("accept");
    assertThat(sim.failure(run(put(0)), RdmaResult.Reason.UNREACHABLE).message())
        .containsSubsequence(
            "Not shm: shm refuses to dial",
            "Not verbs: there is no NIC",
            "Not tcp: the peer refused");
  }

  @Test
  void transportThatCannotReachSomeMemoryIsReplaced() {
    WatchedLink link = manualLink();
    var result = run(put(0));
    link.end(ChunkStatus.UNREACHABLE_MEMORY);
    assertThat(sim.get(result).transport()).isEqualTo("tcp");
    assertThat(b.shm.connections()).isEmpty();
  }

  @Test
  void lostAnswerIsRepeatedWithoutASecondEnd() {
    b.messenger.drops = Wire.Accepted.class::isInstance;
    var result = run(put(0));
    b.messenger.drops = _ -> false;
    sim.advanceMillis(499);
    assertThat(result).isNotDone();
    sim.advanceMillis(1);
    assertThat(result).isCompleted();
    sim.advanceMillis(5000);
    assertThat(a.messenger.sent(Wire.Connect.class)).hasSize(2);
    assertThat(b.shm.accepts).isOne();
  }

  @Test
  void silentNodeIsUnreachableAfterTheConnectTimeoutAndLeavesNothing() {
    b.messenger.drops = _ -> true;
    var result = run(put(0));
    sim.advanceMillis(10_000);
    assertThat(result).isNotDone();
    sim.advanceMillis(500);
    assertThat(sim.failure(result, RdmaResult.Reason.UNREACHABLE).message())
        .contains("remora.connect-timeout");
    assertThat(a.shm.connections()).isEmpty();
    assertThat(b.shm.connections()).isEmpty();
    assertThat(a.tcp.dials).isZero();
    assertThat(a.peerActors()).isEmpty();
  }

  @Test
  void pauseBeforeATryDoublesUpToASecondAndEndsWithASuccess() {
    start("transport = shm");
    a.shm.refuses.add("dial");
    sim.failure(run(put(0)), RdmaResult.Reason.UNREACHABLE);
    for (int pause : new int[] {10, 20, 40, 80, 160, 320, 640, 1000, 1000}) {
      var result = run(put(0));
      sim.advanceMillis(pause - 1);
      assertThat(result).isNotDone();
      sim.advanceMillis(1);
      sim.failure(result, RdmaResult.Reason.UNREACHABLE);
    }
    a.shm.refuses.clear();
    var _ = run(put(0));
    sim.advanceMillis(1000);
    b.rdma.disconnect(a.address());
    sim.settle();
    assertThat(run(put(0))).isCompleted();
  }

  @Test
  void lateAndRepeatedAnswersChangeNothing() {
    b.shm.refuses.add("accept");
    sim.get(run(put(0)));
    List.copyOf(b.messenger.sent).forEach(message -> a.receive(b, message));
    List.copyOf(a.messenger.sent).forEach(message -> b.receive(a, message));
    long old = a.messenger.sent(Wire.Connect.class).getFirst().epoch();
    a.receive(b, new Wire.Accepted(PathId.MAIN, old, OFFER, List.of(), List.of()));
    a.receive(b, new Wire.Evicted(PathId.MAIN, old));
    b.receive(a, new Wire.Hangup(PathId.MAIN, old));
    sim.settle();
    assertThat(a.tcp.connections()).containsExactly(Part.LINK);
    assertThat(b.tcp.connections()).containsExactly(Part.PASSIVE_END);
    assertThat(List.of(a.shm.dials, b.shm.accepts, a.tcp.dials, b.tcp.accepts)).containsOnly(1);
  }

  @Test
  void answerToAnEarlierTryIsNotTakenForThePresentOne() {
    b.messenger.drops = _ -> true;
    var result = run(put(0));
    long epoch = a.messenger.sent(Wire.Connect.class).getFirst().epoch();
    a.receive(b, new Wire.Refused(PathId.MAIN, epoch - 1, "late"));
    sim.settle();
    a.receive(b, b.messenger.sent.getFirst());
    assertThat(sim.get(result).transport()).isEqualTo("shm");
  }

  @Test
  void evictionClosesAnIdleLinkAndTheNextOperationReconnects() {
    sim.get(run(put(0)));
    sim.get(b.rdma.disconnect(a.address()));
    assertThat(a.shm.connections()).isEmpty();
    assertThat(a.events).last().isInstanceOf(RdmaEvent.Disconnected.class);
    sim.get(run(put(0)));
    assertThat(a.shm.links).hasSize(2);
  }

  @Test
  void evictionThatOvertakesTheLinkStillClosesIt() {
    b.messenger.drops = _ -> true;
    var _ = run(put(0));
    Wire.Accepted accepted = b.messenger.sent(Wire.Accepted.class).getFirst();
    a.receive(b, accepted);
    a.receive(b, new Wire.Evicted(PathId.MAIN, accepted.epoch()));
    sim.settle();
    assertThat(a.shm.links.getFirst().script.closed).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oldEndIsReleasedBeforeANewOneIsAccepted(boolean byASuccessor) {
    b.receive(a, connect(1));
    sim.settle();
    b.shm.frozen = true;
    if (byASuccessor) {
      b.rdma.disconnect(a.address());
    }
    b.receive(a, connect(2));
    b.receive(a, connect(3));
    // A release is retried without a pause at first, so the actors rest only once time has passed.
    sim.run(100);
    sim.clock.advance(Duration.ofMillis(1), () -> {});
    sim.advanceMillis(100);
    assertThat(b.shm.accepts).isOne();

    b.shm.frozen = false;
    sim.advanceMillis(1000);
    assertThat(b.messenger.sent(Wire.Accepted.class))
        .extracting(Wire.Accepted::epoch)
        .containsExactly(1L, 3L);
    assertThat(b.shm.connections()).containsExactly(Part.PASSIVE_END);
    assertThat(b.peerActors()).hasSize(1);
  }

  @Test
  void connectThatWasHungUpIsNotAcceptedAgain() {
    b.receive(a, connect(1));
    b.receive(a, new Wire.Hangup(PathId.MAIN, 1));
    b.receive(a, connect(1));
    sim.settle();
    assertThat(b.shm.connections()).isEmpty();
  }

  @Test
  void channelAndLinkFailApart() {
    List<RdmaArrival> arrivals = new ArrayList<>();
    RdmaInbox inbox = b.inbox(2, arrivals);
    WatchedLink link = manualLink();
    sim.get(run(RdmaOp.signal(inbox, 1)));
    assertThat(b.shm.connections()).containsExactly(Part.PASSIVE_END, Part.RECEIVER);
    link.fail("cut");
    sim.get(run(RdmaOp.signal(inbox, 2)));
    assertThat(a.shm.connections()).containsExactly(Part.SENDER);
    assertThat(b.shm.connections()).containsExactly(Part.RECEIVER);
    assertThat(a.shm.dials).isEqualTo(2);
    assertThat(arrivals).hasSize(2);
  }

  @Test
  void brokenChannelIsReplacedForTheNextMessage() {
    RdmaInbox inbox = b.inbox(2, new ArrayList<>());
    sim.get(run(RdmaOp.signal(inbox, 1)));
    b.shm.failChannels();
    sim.settle();
    assertThat(a.shm.connections()).isEmpty();
    assertThat(b.shm.connections()).isEmpty();
    sim.get(run(RdmaOp.signal(inbox, 2)));
  }

  @Test
  void featuresAreThoseThatBothNodesHave() {
    b.receive(
        a,
        new Wire.Connect(PathId.MAIN, 1, "shm", OFFER, List.of("future", Protocol.STRIPES), 0, 0));
    b.receive(a, new Wire.Connect(PathId.ofStripe(1), 1, "shm", OFFER, List.of("future"), 0, 0));
    sim.settle();
    assertThat(b.messenger.sent(Wire.Accepted.class))
        .extracting(Wire.Accepted::features)
        .containsExactly(List.of(Protocol.STRIPES), List.of());

    start();
    assertThat(a.paths.to(b.node.id()).supports(Protocol.STRIPES)).isFalse();
    sim.get(run(put(0)));
    assertThat(a.paths.to(b.node.id()).supports(Protocol.STRIPES)).isTrue();
  }

  @Test
  void nodeThatIsClosingRefusesAtOnce() {
    sim.get(b.close());
    assertThat(sim.failure(run(put(0)), RdmaResult.Reason.UNREACHABLE).message())
        .contains("shutting down");
  }

  @Test
  void handleOfARestartedNodeIsStaleAndItsOfferIsFreed() {
    SimulatedNode.join(a, new SimulatedNode(sim, "b", ""));
    sim.failure(run(put(0)), RdmaResult.Reason.STALE_HANDLE);
    sim.failure(run(put(0)), RdmaResult.Reason.STALE_HANDLE);
    assertThat(a.shm.dials).isOne();
    assertThat(a.shm.connections()).isEmpty();
    assertThat(a.peerActors()).isEmpty();
  }
}
