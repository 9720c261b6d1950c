package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Batches, sequences and notifying puts. */
class GroupsTest extends TwoNodes {
  private List<RdmaOp> puts(int count) {
    return IntStream.range(0, count).<RdmaOp>mapToObj(i -> put(8L * i).withTag(i)).toList();
  }

  private List<RdmaOp> putsByB(int count) {
    return IntStream.range(0, count)
        .<RdmaOp>mapToObj(i -> RdmaOp.put(onB.slice(8L * i, 8), onA.slice(8L * i, 8)).withTag(i))
        .toList();
  }

  private static String outcomeOf(RdmaResult result) {
    return result instanceof RdmaResult.Failed failed
        ? failed.reason() + " " + failed.outcome()
        : "completed";
  }

  @Test
  void equalNeighboursOfABatchGoAsRunsAndKeepTheirTags() {
    WatchedLink link = manualLink();
    link.script.abilities = Abilities.COPYING;
    var result = run(RdmaOp.batch(puts(300)));
    assertThat(a.paths.backlog()).as("transfers").isEqualTo(2);
    link.finishesChunks = true;
    link.end(ChunkStatus.DONE);
    assertThat(sim.get(result).bytes()).isEqualTo(2400);
    assertThat(sim.get(result).parts())
        .extracting(RdmaResult::tag)
        .isEqualTo(LongStream.range(0, 300).boxed().toList());
  }

  @Test
  void batchWaitsForAllItsPartsAndReportsEach() {
    WatchedLink link = manualLink();
    var result =
        run(RdmaOp.batch(List.of(put(0), RdmaOp.put(onA, onB.slice(0, 1)), RdmaOp.get(onB, onA))));
    link.end(ChunkStatus.DENIED);
    sim.settle();
    assertThat(result).isNotDone();
    link.end(ChunkStatus.DONE);
    RdmaResult.Failed failed = sim.failure(result, Reason.ACCESS_DENIED);
    assertThat(failed.outcome()).isEqualTo(Outcome.UNKNOWN);
    assertThat(failed.parts())
        .map(GroupsTest::outcomeOf)
        .containsExactly("ACCESS_DENIED NOT_APPLIED", "INVALID NOT_APPLIED", "completed");
  }

  @Test
  void partEndsAtTheEarlierOfItsOwnDeadlineAndTheBatchs() {
    b.messenger.drops = _ -> true;
    var result =
        run(
            RdmaOp.batch(
                    List.of(
                        put(0).withTimeout(Duration.ofSeconds(1)),
                        put(8).withTimeout(Duration.ofDays(1))))
                .withTimeout(Duration.ofSeconds(2)));
    sim.advanceMillis(1000);
    assertThat(a.paths.backlog()).isOne();
    sim.advanceMillis(1000);
    assertFailed(result, Reason.TIMEOUT, Outcome.NOT_APPLIED);
  }

  @ParameterizedTest
  @CsvSource({"31, 1, 0", "32, 0, 1", "300, 0, 2"})
  void partsThatAnotherNodeRunsShareMessages(int count, int bundles, int runs) {
    List<RdmaOp> parts = new ArrayList<>(putsByB(count));
    parts.add(put(0));
    assertThat(sim.get(run(RdmaOp.batch(parts))).bytes()).isEqualTo(8L * parts.size());
    assertThat(a.messenger.sent(Wire.Run.class)).hasSize(bundles);
    assertThat(a.messenger.sent(Wire.RunEach.class)).hasSize(runs);
  }

  @Test
  void sequencePostsEachStepAfterTheLastAndStopsAtAFailure() {
    WatchedLink link = manualLink();
    var result = run(RdmaOp.sequence(puts(100)));
    assertThat(link.script.posted).containsExactly("0+8");
    link.end(ChunkStatus.DONE);
    sim.settle();
    link.end(ChunkStatus.DENIED);
    List<RdmaResult> parts = sim.failure(result, Reason.ACCESS_DENIED).parts();
    assertThat(link.script.posted).containsExactly("0+8", "8+8");
    assertThat(parts.getFirst()).isInstanceOf(RdmaResult.Completed.class);
    assertThat(parts.subList(2, 100))
        .allMatch(it -> ((RdmaResult.Failed) it).message().endsWith("because step 1 failed"));
    assertThat(a.paths.backlog()).isZero();
  }

  @Test
  void longSequenceKeepsItsOrder() {
    sim.get(run(RdmaOp.sequence(puts(200))));
    assertThat(a.shm.links.getFirst().script.posted)
        .isEqualTo(IntStream.range(0, 200).mapToObj(i -> 8 * i + "+8").toList());
  }

  @Test
  void sequenceGoesOnOnlyAfterTheStepsOfAnotherNode() {
    b.shm.onLink = _ -> {};
    List<RdmaOp> steps = new ArrayList<>(putsByB(2));
    steps.add(put(0));
    var result = run(RdmaOp.sequence(steps));
    WatchedLink link = b.shm.links.getFirst();
    link.end(ChunkStatus.DONE);
    sim.settle();
    assertThat(a.shm.links).isEmpty();
    link.end(ChunkStatus.DONE);
    assertThat(sim.get(result).bytes()).isEqualTo(24);
    assertThat(a.messenger.sent(Wire.Run.class)).hasSize(1);
  }

  @Test
  void notifyingPutSignalsOnlyAfterItsBytesHaveLanded() {
    List<RdmaArrival> arrivals = new ArrayList<>();
    RdmaInbox inbox = b.inbox(2, arrivals);
    WatchedLink link = manualLink();
    var denied = run(put(0).notifying(inbox, 1));
    var landed = run(put(8).notifying(inbox, 2));
    link.end(ChunkStatus.DENIED);
    sim.failure(denied, Reason.ACCESS_DENIED);
    assertThat(arrivals).isEmpty();
    link.end(ChunkStatus.DONE);
    assertThat(sim.get(landed).bytes()).isEqualTo(8);
    assertThat(arrivals).extracting(RdmaArrival::immediate).containsExactly(OptionalInt.of(2));
  }

  @Test
  void notifyingPutWhoseSignalFailsMayHaveChangedItsTarget() {
    RdmaInbox inbox = b.inbox(1, new ArrayList<>());
    sim.get(b.rdma.closeInbox(inbox));
    assertFailed(run(put(0).notifying(inbox, 1)), Reason.STALE_HANDLE, Outcome.UNKNOWN);
  }
}
