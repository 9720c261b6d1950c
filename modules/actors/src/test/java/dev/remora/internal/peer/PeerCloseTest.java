package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.simulation.ScriptedDevice;
import dev.remora.internal.simulation.ScriptedDevice.Part;
import dev.remora.internal.simulation.TwoNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeerCloseTest extends TwoNodes {
  /** Tries every point between two messages, from the first of the handshakes to their last. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void disconnectAtEveryStageOfAHandshakeLeaksNothingAndStopsTheActors(boolean byInitiator) {
    boolean underWay = true;
    for (int steps = 0; underWay; steps++) {
      start();
      b.shm.refuses.add("accept");
      RdmaOp signal = RdmaOp.signal(b.inbox(1, new ArrayList<>()), 0);
      var results = Stream.of(put(0), signal).map(a.rdma::run).toList();
      underWay = sim.run(steps);
      sim.get(byInitiator ? a.rdma.disconnect(b.address()) : b.rdma.disconnect(a.address()));
      sim.advanceMillis(1000);
      assertThat(results)
          .as("after %d steps", steps)
          .allMatch(it -> it.toCompletableFuture().isDone());
      assertEveryEndHasItsPartner("after " + steps + " steps");

      sim.get(a.rdma.disconnect(b.address()));
      assertThat(List.of(a.shm, a.tcp, b.shm, b.tcp))
          .as("after %d steps", steps)
          .allMatch(it -> it.connections().isEmpty());
      assertThat(a.peerActors()).isEmpty();
      sim.get(b.rdma.disconnect(a.address()));
      assertThat(b.peerActors()).isEmpty();
    }
  }

  @Test
  void disconnectDuringTheBackOffStopsTheActorAtOnce() {
    start("transport = shm");
    a.shm.refuses.add("dial");
    sim.failure(run(put(0)), RdmaResult.Reason.UNREACHABLE);
    var pausing = run(put(0));
    sim.get(a.rdma.disconnect(b.address()));
    assertThat(sim.failure(pausing, RdmaResult.Reason.UNREACHABLE).message())
        .contains("disconnected");
    assertThat(a.peerActors()).isEmpty();
  }

  @Test
  void everyRequestEndsAndNothingLeaksInAnyOrderOfTheActors() {
    for (int seed = 0; seed < 100; seed++) {
      start();
      sim.shuffle(seed);
      List<CompletionStage<?>> requests = actAtRandom(new SplittableRandom(seed));
      sim.advanceMillis(11_000);
      assertThat(requests).as("seed %d", seed).allMatch(it -> it.toCompletableFuture().isDone());
      assertThat(requests)
          .as("seed %d", seed)
          .map(CompletionStage::toCompletableFuture)
          .filteredOn(CompletableFuture::isCompletedExceptionally)
          .map(it -> it.exceptionNow().getMessage())
          .noneMatch(it -> it.contains("did not answer") || it.contains("crashed"));
      assertEveryEndHasItsPartner("seed " + seed);
      sim.get(a.close());
      sim.get(b.close());
      assertThat(List.of(a.shm, a.tcp, b.shm, b.tcp))
          .as("seed %d", seed)
          .allMatch(it -> it.held.isEmpty());
      assertThat(List.of(a, b))
          .allMatch(it -> it.peerActors().isEmpty() && it.paths.backlog() == 0);
      a.stop();
      b.stop();
    }
  }

  private List<CompletionStage<?>> actAtRandom(SplittableRandom random) {
    RdmaInbox inbox = b.inbox(64, new ArrayList<>());
    List<CompletionStage<?>> requests = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      switch (random.nextInt(10)) {
        case 0, 1 -> requests.add(a.rdma.run(put(0)));
        case 2 -> requests.add(a.rdma.run(RdmaOp.signal(inbox, i)));
        case 3 -> requests.add(a.rdma.run(RdmaOp.put(onB, onA)));
        case 4 -> requests.add(a.rdma.disconnect(b.address()));
        case 5 -> requests.add(b.rdma.disconnect(a.address()));
        case 6 -> requests.add(a.rdma.connect(b.address()));
        case 7 -> requests.add(a.rdma.connections());
        case 8 -> a.shm.links.forEach(link -> link.fail("cut"));
        default -> sim.clock.advance(Duration.ofMillis(100), () -> {});
      }
      sim.run(random.nextInt(15));
    }
    return requests;
  }

  private void assertEveryEndHasItsPartner(String when) {
    for (var ends : List.of(List.of(a.shm, b.shm), List.of(a.tcp, b.tcp))) {
      ScriptedDevice initiator = ends.getFirst();
      ScriptedDevice target = ends.getLast();
      assertThat(initiator.numbersOf(Part.PENDING)).as(when).isEmpty();
      assertThat(initiator.numbersOf(Part.LINK))
          .as(when)
          .isEqualTo(target.numbersOf(Part.PASSIVE_END));
      assertThat(initiator.numbersOf(Part.SENDER))
          .as(when)
          .isEqualTo(target.numbersOf(Part.RECEIVER));
    }
  }
}
