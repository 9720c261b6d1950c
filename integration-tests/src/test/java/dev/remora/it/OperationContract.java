package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Lists, rows, atomics, batches and sequences, the same on every transport. */
abstract class OperationContract extends ThreeNodes {
  OperationContract(String transport) {
    super(transport);
  }

  private static long word(RdmaRegion region) {
    return region.segment().get(ValueLayout.JAVA_LONG, 0);
  }

  private static RdmaBuffer dead(Member owner) {
    RdmaRegion region = get(owner.rdma().allocate(8));
    get(region.release());
    return region.buffer();
  }

  private static List<String> endings(RdmaResult result) {
    return result.parts().stream()
        .map(
            part ->
                part instanceof RdmaResult.Failed it
                    ? it.tag() + " " + it.outcome()
                    : part.tag() + " done")
        .toList();
  }

  @Test
  void randomOperationListsAgreeWithTheModel() {
    LongStream.range(0, 3).forEach(seed -> new Model(List.of(a, b, c), seed).check());
  }

  @Test
  void listsLongerThanADeviceTakesAreGatheredAndScattered() {
    RdmaRegion source = filled(a.rdma(), 100_000, 1);
    RdmaRegion far = get(b.rdma().allocate(10_001));
    RdmaRegion back = get(a.rdma().allocate(100_000));
    IntFunction<Long> at = i -> (99L - i) * 1000;

    assertThat(
            get(run(
                    a,
                    RdmaOp.put(
                        IntStream.range(0, 100)
                            .mapToObj(i -> source.buffer().slice(at.apply(i), 100))
                            .toList(),
                        far.buffer())))
                .bytes())
        .isEqualTo(10_000);
    get(
        run(
            c,
            RdmaOp.get(
                far.buffer().slice(0, 9950),
                IntStream.range(0, 100)
                    .mapToObj(i -> back.buffer().slice(at.apply(i), 100))
                    .toList())));

    for (int i = 0; i < 100; i++) {
      int size = i < 99 ? 100 : 50;
      Bytes.assertSame(
          far.segment().asSlice(i * 100L, 100), source.segment().asSlice(at.apply(i), 100));
      Bytes.assertSame(
          back.segment().asSlice(at.apply(i), size), source.segment().asSlice(at.apply(i), size));
      Bytes.assertZero(back.segment().asSlice(at.apply(i) + size, 1000L - size));
    }
    Bytes.assertZero(far.segment().asSlice(10_000));
  }

  @Test
  void wrongListsRowsAndWordsAreRefusedBeforeAnythingMoves() {
    RdmaRegion target = get(a.rdma().allocate(64));
    RdmaBuffer here = target.buffer();
    RdmaRegion table = filled(b.rdma(), 64, 1);
    RdmaBuffer there = table.buffer();
    RdmaBuffer readOnly = get(table.share(dev.remora.Grant.readOnly()));

    assertThat(
            refusal(run(a, RdmaOp.getRows(there, new long[] {0, 8, 57}, 8, here)), Reason.INVALID))
        .contains("row 2", "57");
    refusal(run(a, RdmaOp.getRows(there, new long[] {0, -1}, 8, here)), Reason.INVALID);
    refusal(run(a, RdmaOp.getRows(there, new long[9], 8, here)), Reason.INVALID);
    refusal(
        run(a, RdmaOp.getRows(there, new long[2], 8, here, new long[] {0, Long.MAX_VALUE})),
        Reason.INVALID);
    refusal(run(a, RdmaOp.get(there, List.of(here.slice(0, 63)))), Reason.INVALID);
    refusal(run(a, RdmaOp.get(there, List.of(here, there))), Reason.INVALID);
    refusal(run(a, RdmaOp.get(there, List.of(here, dead(a)))), Reason.STALE_HANDLE);
    refusal(run(a, RdmaOp.put(List.of(here, here), there)), Reason.INVALID);
    refusal(run(a, RdmaOp.fetchAdd(there, 1)), Reason.INVALID);
    refusal(run(a, RdmaOp.fetchAdd(there.slice(4, 8), 1)), Reason.INVALID);
    refusal(run(a, RdmaOp.fetchAdd(readOnly.slice(0, 8), 1)), Reason.ACCESS_DENIED);
    refusal(run(a, RdmaOp.compareSwap(dead(b), 0, 1)), Reason.STALE_HANDLE);
    assertThat(refusal(run(c, RdmaOp.getRows(there, new long[20_000], 0, here)), Reason.OVERLOADED))
        .contains("forwarded-size", a.address().toString());

    Bytes.assertZero(target.segment());
    Bytes.assertSame(table.segment(), Bytes.fill(MemorySegment.ofArray(new byte[64]), 1));
    get(target.release());
  }

  @Test
  void aMillionRowsArrive() {
    // An emulated NIC does some thousands of reads a second.
    int rows = transport.equals("verbs") ? 3000 : 1_000_000;
    RdmaRegion table = filled(b.rdma(), 1 << 16, 1);
    RdmaRegion target = get(a.rdma().allocate(rows * 12L));
    long[] offsets = new SplittableRandom(1).longs(rows, 0, (1 << 16) - 11).toArray();

    assertThat(get(run(a, RdmaOp.getRows(table.buffer(), offsets, 12, target.buffer()))).bytes())
        .isEqualTo(rows * 12L);

    assertThat(
            IntStream.range(0, rows)
                .filter(
                    i ->
                        target
                                .segment()
                                .asSlice(i * 12L, 12)
                                .mismatch(table.segment().asSlice(offsets[i], 12))
                            != -1)
                .findFirst())
        .isEmpty();
  }

  @Test
  void atomicsWorkOnAllocatedAndRegisteredWordsFromAnyNode() {
    for (RdmaRegion word :
        List.of(get(b.rdma().allocate(8)), get(b.rdma().register(Arena.ofAuto().allocate(8, 8))))) {
      assertThat(get(run(a, RdmaOp.fetchAdd(word.buffer(), 5))).previous()).isZero();
      assertThat(get(run(b, RdmaOp.fetchAdd(word.buffer(), -7))).previous()).isEqualTo(5);
      assertThat(get(run(c, RdmaOp.compareSwap(word.buffer(), 5, 9))).previous()).isEqualTo(-2);
      assertThat(get(run(c, RdmaOp.compareSwap(word.buffer(), -2, 0x0102030405060708L))).previous())
          .isEqualTo(-2);
      assertThat(word(word)).isEqualTo(0x0102030405060708L);
    }
  }

  @Test
  void batchSpansPeersAndHasAResultForEachPart() {
    RdmaRegion source = filled(a.rdma(), 8, 1);
    RdmaRegion onB = get(b.rdma().allocate(8));
    RdmaRegion onC = get(c.rdma().allocate(8));

    RdmaResult.Failed failed =
        Results.failure(
            run(
                a,
                RdmaOp.batch(
                        List.of(
                            RdmaOp.put(source.buffer(), onB.buffer()).withTag(1),
                            RdmaOp.put(source.buffer(), dead(b)).withTag(2),
                            RdmaOp.get(source.buffer(), onC.buffer()).withTag(3)))
                    .withTag(9)),
            Reason.STALE_HANDLE);

    assertThat(failed.tag()).isEqualTo(9);
    assertThat(failed.outcome()).isEqualTo(Outcome.UNKNOWN);
    assertThat(endings(failed)).containsExactly("1 done", "2 NOT_APPLIED", "3 done");
    assertThat(List.of(word(onB), word(onC))).containsOnly(word(source));
    assertThat(get(run(a, RdmaOp.batch(List.of()))).parts()).isEmpty();
  }

  @Test
  void smallMovesBetweenTwoGrantsKeepTheirOwnPlacesTagsAndFates() {
    RdmaRegion source = filled(a.rdma(), 600 * 8, 1);
    RdmaRegion far = get(b.rdma().register(Arena.ofAuto().allocate(600 * 8)));
    RdmaRegion back = get(a.rdma().allocate(600 * 8));
    RdmaBuffer dead = dead(b);
    List<RdmaOp> puts =
        LongStream.range(0, 602)
            .<RdmaOp>mapToObj(
                i ->
                    (i < 600
                            ? RdmaOp.put(
                                source.buffer().slice(i * 8, 8),
                                far.buffer().slice((599 - i) * 8, 8))
                            : RdmaOp.put(source.buffer().slice(0, 8), dead))
                        .withTag(i))
            .toList();

    RdmaResult.Failed failed = Results.failure(run(a, RdmaOp.batch(puts)), Reason.STALE_HANDLE);
    var got =
        get(
            run(
                a,
                RdmaOp.batch(
                    LongStream.range(0, 600)
                        .mapToObj(
                            i ->
                                RdmaOp.get(
                                    far.buffer().slice((599 - i) * 8, 8),
                                    back.buffer().slice(i * 8, 8)))
                        .toList())));

    assertThat(endings(failed))
        .isEqualTo(
            IntStream.range(0, 602)
                .mapToObj(i -> i + (i < 600 ? " done" : " NOT_APPLIED"))
                .toList());
    assertThat(got.bytes()).isEqualTo(600 * 8);
    Bytes.assertSame(far.segment().asSlice(0, 8), source.segment().asSlice(599 * 8));
    Bytes.assertSame(back.segment(), source.segment());
  }

  @Test
  void batchIsPostedWholeBeforeItsDoorbell() {
    RdmaBuffer source = get(a.rdma().allocate(8)).buffer();
    RdmaBuffer target = get(b.rdma().allocate(8)).buffer();
    get(a.rdma().put(source, target));
    a.faults().doorbells.set(0);

    var done =
        get(
            run(
                a,
                RdmaOp.batch(
                    IntStream.range(0, 12)
                        .mapToObj(i -> RdmaOp.put(source.slice(0, 1 + i % 2), target))
                        .toList())));

    assertThat(done.bytes()).isEqualTo(18);
    assertThat(a.faults().doorbells).hasValue(1);
  }

  @Test
  void sequenceStopsAtAFailureWhereverItRuns() {
    RdmaBuffer one = filled(a.rdma(), 8, 1).buffer();
    for (Member submitter : List.of(a, b, c)) {
      RdmaRegion before = get(b.rdma().allocate(8));
      RdmaRegion after = get(b.rdma().allocate(8));

      RdmaResult.Failed failed =
          Results.failure(
              run(
                  submitter,
                  RdmaOp.sequence(
                      List.of(
                          RdmaOp.put(one, before.buffer()).withTag(1),
                          RdmaOp.put(one, dead(b)).withTag(2),
                          RdmaOp.put(one, after.buffer()).withTag(3)))),
              Reason.STALE_HANDLE);

      assertThat(endings(failed)).containsExactly("1 done", "2 NOT_APPLIED", "3 NOT_APPLIED");
      assertThat(word(before)).isNotZero();
      assertThat(word(after)).isZero();
    }
  }

  @Test
  void longSequenceCarriesAValueThroughEveryStep() {
    RdmaBuffer relay = get(a.rdma().allocate(8)).buffer();
    // On shm, only the owner can run the atomics on registered memory.
    RdmaRegion cells = get(b.rdma().register(Arena.ofAuto().allocate(8 * 51, 8)));
    List<RdmaOp> steps = new ArrayList<>();
    for (long at = 0; at < 8 * 50; at += 8) {
      RdmaBuffer cell = cells.buffer().slice(at, 8);
      steps.addAll(
          List.of(
              RdmaOp.fetchAdd(cell, 1),
              RdmaOp.get(cell, relay),
              RdmaOp.put(relay, cells.buffer().slice(at + 8, 8))));
    }
    steps.addAll(Collections.nCopies(20_000, RdmaOp.batch(List.of())));

    assertThat(
            ((RdmaResult.Completed) get(run(a, RdmaOp.sequence(steps))).parts().get(147))
                .previous())
        .isEqualTo(49);
    assertThat(cells.segment().get(ValueLayout.JAVA_LONG, 8 * 50)).isEqualTo(50);
  }

  @Test
  void batchTooLargeToForwardWholeGoesInParts() {
    RdmaRegion source = filled(b.rdma(), 200, 1);
    RdmaRegion target = get(c.rdma().allocate(200));

    var done =
        get(
            run(
                a,
                RdmaOp.batch(
                    IntStream.range(0, 200)
                        .mapToObj(
                            i ->
                                RdmaOp.put(
                                    source.buffer().slice(i, 1), target.buffer().slice(i, 1)))
                        .toList())));

    assertThat(done.parts()).hasSize(200);
    Bytes.assertSame(target.segment(), source.segment());
  }

  @Test
  void operationWhoseResultIsIgnoredStillRuns() {
    RdmaRegion counter = get(b.rdma().allocate(8));

    a.rdma()
        .manager()
        .tell(RdmaManager.run(RdmaOp.fetchAdd(counter.buffer(), 3), a.kit().system().ignoreRef()));

    await()
        .atMost(PATIENCE)
        .until(() -> get(run(c, RdmaOp.fetchAdd(counter.buffer(), 0))).previous() == 3);
  }
}
