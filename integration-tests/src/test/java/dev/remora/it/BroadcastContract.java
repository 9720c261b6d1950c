package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.failure;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Grant;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.FishingOutcomes;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Broadcasts and publications between three nodes. */
abstract class BroadcastContract extends ThreeNodes {
  /** Several blocks, and no whole number of them. */
  private static final int SIZE = (700 << 10) + 3;

  BroadcastContract(String transport) {
    super(transport);
  }

  private RdmaPublication publish(RdmaRegion source) {
    return RdmaPublication.fromBytes(get(a.rdma().publish(source.buffer())).toBytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, SIZE})
  void broadcastFillsTheStartOfEveryTargetWhoeverSubmitsIt(int size) {
    RdmaRegion source = filled(a.rdma(), size, size);
    List<RdmaRegion> targets =
        Stream.of(b, c, a, b).map(it -> get(it.rdma().allocate(size + 10))).toList();

    var done =
        get(
            run(
                size == 1 ? c : a,
                RdmaOp.broadcast(source.buffer(), targets.stream().map(RdmaRegion::buffer).toList())
                    .withTag(7)));

    assertThat(List.of(done.tag(), done.bytes())).containsExactly(7L, 4L * size);
    assertThat(done.parts()).hasSize(4).hasOnlyElementsOfType(RdmaResult.Completed.class);
    assertThat(((RdmaResult.Completed) done.parts().get(1)).transport())
        .isEqualTo(size == 0 ? "local" : transport);
    for (RdmaRegion target : targets) {
      Bytes.assertSame(target.segment().asSlice(0, size), source.segment());
      Bytes.assertZero(target.segment().asSlice(size));
    }
  }

  @Test
  void badTargetCostsOnlyItsOwnResult() {
    RdmaRegion source = filled(a.rdma(), SIZE, 1);
    RdmaRegion good = get(c.rdma().allocate(SIZE));
    RdmaRegion guarded = get(b.rdma().allocate(SIZE));
    RdmaRegion dead = get(b.rdma().allocate(SIZE));
    get(dead.release());
    List<RdmaBuffer> targets =
        List.of(
            dead.buffer(),
            guarded.buffer().slice(0, 5),
            get(guarded.share(Grant.readOnly())),
            good.buffer());

    var failed = failure(run(a, RdmaOp.broadcast(source.buffer(), targets)), Reason.STALE_HANDLE);

    assertThat(failed.parts())
        .map(
            it ->
                it instanceof RdmaResult.Failed part
                    ? part.reason() + " " + part.outcome()
                    : "done")
        .containsExactly(
            "STALE_HANDLE NOT_APPLIED", "INVALID NOT_APPLIED", "ACCESS_DENIED NOT_APPLIED", "done");
    Bytes.assertSame(good.segment(), source.segment());
    Bytes.assertZero(guarded.segment());
    assertThat(
            failure(run(b, RdmaOp.broadcast(dead.buffer(), targets)), Reason.STALE_HANDLE).parts())
        .hasSize(4);
    assertThat(get(run(a, RdmaOp.broadcast(source.buffer(), List.of()))).parts()).isEmpty();
  }

  @Test
  void targetThatOverlapsTheSourceThroughAnotherHandleIsRefused() {
    RdmaRegion both = filled(a.rdma(), 2 * SIZE, 6);
    RdmaBuffer source = both.buffer().slice(0, SIZE);
    RdmaBuffer shifted = get(both.share(Grant.readWrite().withRange(SIZE - 1, SIZE + 1)));

    var failed =
        failure(
            run(a, RdmaOp.broadcast(source, List.of(shifted, shifted.slice(1, SIZE), source))),
            Reason.INVALID);

    assertThat(failed.message()).contains("part 0", "overlaps the source");
    assertThat(failed.parts().subList(1, 3)).hasOnlyElementsOfType(RdmaResult.Completed.class);
    Bytes.assertSame(both.segment().asSlice(SIZE), both.segment().asSlice(0, SIZE));
  }

  @Test
  void copiesAreReadOnlyAndOutliveTheWithdrawal() {
    RdmaRegion source = filled(a.rdma(), SIZE, 2);
    RdmaPublication publication = publish(source);
    RdmaRegion own = get(c.rdma().allocate(SIZE + 1));
    TestProbe<RdmaEvent.Progress> progress = b.kit().createTestProbe();
    b.kit()
        .system()
        .classicSystem()
        .eventStream()
        .subscribe(Adapter.toClassic(progress.ref()), RdmaEvent.Progress.class);

    var intoOwn = c.rdma().fetch(publication, own.buffer());
    RdmaRegion copy = get(b.rdma().fetch(publication));
    assertThat(get(intoOwn).bytes()).isEqualTo(SIZE);
    get(c.rdma().withdraw(publication));

    Bytes.assertSame(copy.segment(), source.segment());
    Bytes.assertSame(own.segment().asSlice(0, SIZE), source.segment());
    assertThat(List.of(copy.segment().isReadOnly(), copy.buffer().isReadOnly())).containsOnly(true);
    refusal(copy.share(Grant.readWrite()), Reason.ACCESS_DENIED);
    progress.fishForMessage(
        PATIENCE,
        it ->
            it.bytes() == SIZE && it.publication().equals(Optional.of(publication))
                ? FishingOutcomes.complete()
                : FishingOutcomes.continueAndIgnore());
    assertThat(refusal(b.rdma().fetch(publication), Reason.STALE_HANDLE)).contains("withdrawn");
    get(a.rdma().withdraw(publication));
    get(run(c, RdmaOp.get(copy.buffer(), own.buffer())));
    get(copy.release());
  }

  @Test
  void changedSourceFailsTheFetchAndLeavesNoWrongByte() {
    RdmaRegion source = filled(a.rdma(), SIZE, 3);
    RdmaPublication publication = publish(source);
    RdmaRegion own = get(b.rdma().allocate(SIZE));
    source.segment().asSlice(SIZE - 2).fill((byte) 77);

    assertThat(failure(b.rdma().fetch(publication, own.buffer()), Reason.INVALID).message())
        .contains("changed since they were published");
    refusal(c.rdma().fetch(publication), Reason.INVALID);
    Bytes.assertZero(own.segment().asSlice(SIZE - 2));
  }

  @Test
  void revokingThePublishedHandleEndsItsServiceButNotThatOfCopies() {
    RdmaRegion source = filled(a.rdma(), SIZE, 4);
    RdmaBuffer shared = get(source.share(Grant.readOnly().withRange(3, SIZE - 3)));
    RdmaPublication publication = get(a.rdma().publish(shared));
    RdmaRegion first = get(b.rdma().fetch(publication));
    MemorySegment expected =
        Arena.ofAuto().allocate(SIZE - 3).copyFrom(source.segment().asSlice(3));

    get(source.revoke(shared));
    source.segment().fill((byte) 1);
    RdmaRegion second = get(c.rdma().fetch(publication));

    Bytes.assertSame(second.segment(), expected);
    get(first.release());
    get(second.release());
    refusal(b.rdma().fetch(publication), Reason.STALE_HANDLE);
  }

  @Test
  void buffersOfOtherNodesAndSmallTargetsAreRefusedWithTheFix() {
    RdmaRegion source = filled(a.rdma(), 10, 5);
    RdmaPublication publication = publish(source);

    assertThat(refusal(b.rdma().publish(source.buffer()), Reason.INVALID))
        .contains("publish it there");
    assertThat(refusal(b.rdma().fetch(publication, source.buffer()), Reason.INVALID))
        .contains("RdmaOp.broadcast");
    assertThat(
            refusal(
                b.rdma().fetch(publication, get(b.rdma().allocate(9)).buffer()), Reason.INVALID))
        .contains("10 bytes");
    assertThat(
            get(a.rdma().fetch(get(a.rdma().publish(source.buffer().slice(0, 0)))))
                .segment()
                .byteSize())
        .isZero();
  }
}
