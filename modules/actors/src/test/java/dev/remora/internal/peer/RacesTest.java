package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.simulation.ScriptedDevice.Part;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handshakes and operations that race with a disconnect, a broken link or an abrupt stop. */
class RacesTest extends TwoNodes {
  @Test
  void retiredPeerDoesNotEndItsSuccessorsTry() {
    for (int seed = 0; seed < 100; seed++) {
      start("transport = shm");
      sim.shuffle(seed);
      a.rdma.run(put(0));
      while (a.peerActors().isEmpty()) {
        sim.run(1);
      }
      var old = a.paths.to(b.node.id());
      a.rdma.disconnect(b.address());
      while (!old.isClosed()) {
        sim.run(1);
      }
      var next = run(put(0));
      sim.advanceMillis(11_000);
      assertThat(next).as("seed %d", seed).isCompleted();
      assertThat(a.shm.numbersOf(Part.LINK)).isEqualTo(b.shm.numbersOf(Part.PASSIVE_END));
      a.stop();
      b.stop();
    }
  }

  @Test
  void transferThatIsAddedToASettledPeerAfterTheActorsHaveStoppedEnds() {
    TransferPath path =
        a.paths.to(b.node.id()).main(); // A submitter has got this far, and is descheduled.
    sim.get(a.close());
    a.stop();
    var late = new RecordedTransfer(Verb.WRITE, Grant.NONE, 0, GrantRef.NONE, 0, 0, Long.MAX_VALUE);
    path.add(late);
    sim.settle();
    late.assertFailed(Fault.SHUT_DOWN);
  }

  @Test
  void stopAtEveryStageOfAHandshakeClosesAllLinksAndChannels() {
    List<String> leaks = new ArrayList<>();
    boolean underWay = true;
    for (int steps = 0; underWay; steps++) {
      start();
      Stream.of(put(0), RdmaOp.signal(b.inbox(1, new ArrayList<>()), 0)).forEach(a.rdma::run);
      underWay = sim.run(steps);
      sim.stop(a.rdma.manager());
      b.stop();
      if (!a.shm.connections().isEmpty() || !b.shm.connections().isEmpty()) {
        leaks.add(steps + ": " + a.shm.connections() + b.shm.connections());
      }
    }
    assertThat(leaks).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"forwarded", "wait", "put", "signal"})
  void operationThatIsSubmittedWhileTheActorsStopEnds(String kind) {
    List<Integer> lost = new ArrayList<>();
    for (int steps = 0; steps < 30; steps++) {
      start();
      RdmaInbox inbox = a.inbox(1, new ArrayList<>());
      sim.stop(a.rdma.manager());
      sim.run(steps);
      var result =
          run(
              switch (kind) {
                case "wait" -> RdmaOp.awaitArrivals(inbox, 1);
                case "put" -> put(0);
                case "signal" -> RdmaOp.signal(inbox, 1);
                default -> RdmaOp.put(onB, onA);
              });
      sim.advance(Duration.ofMinutes(1));
      if (!result.isDone()) {
        lost.add(steps);
      }
    }
    assertThat(lost).isEmpty();
  }

  @Test
  void secondDisconnectAlsoWaitsUntilTheConnectionsAreGone() {
    sim.get(run(put(0)));
    b.shm.frozen = true;
    var first = b.rdma.disconnect(a.address());
    var second = b.rdma.disconnect(a.address());
    sim.run(100);
    sim.clock.advance(Duration.ofMillis(1), () -> {});
    sim.settle();
    assertThat(first).isNotDone();
    assertThat(second).isNotDone();
  }

  @Test
  void linksThatFailAtOnceAreReplacedWithABackOff() {
    a.shm.onLink =
        link -> {
          link.script.failure = "cut";
          link.script.onClose = ChunkStatus.NOT_RUN;
        };
    a.rdma.run(put(0));
    sim.run(5000);
    assertThat(a.shm.dials).as("tries while no time has passed").isLessThan(5);
  }

  @Test
  void operationIsNotPostedToALinkThatFailedWhileIdle() {
    WatchedLink link = manualLink();
    var first = run(put(0));
    link.end(ChunkStatus.DONE);
    sim.get(first);
    a.shm.onLink = next -> next.finishesChunks = true;
    link.fail("cut");
    sim.advanceMillis(1000);
    assertThat(run(put(0))).isCompleted();
  }

  @Test
  void evictionOfATryWhoseAnswerWasLostDoesNotMakeTheNodeUnreachable() {
    RdmaInbox inbox = b.inbox(1, new ArrayList<>());
    b.messenger.drops = Wire.Accepted.class::isInstance;
    var result = run(RdmaOp.signal(inbox, 1));
    b.messenger.drops = _ -> false;
    b.shm.failChannels(); // As TCP's does when nobody connects within its handshake-timeout.
    sim.advanceMillis(11_000);
    assertThat(result).isCompleted();
  }
}
