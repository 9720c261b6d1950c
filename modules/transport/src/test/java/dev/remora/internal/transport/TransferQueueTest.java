package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TransferQueueTest {
  private static final long GRACE = 50;
  private static final long FAR_OFF = 1_000_000;

  private final Grant grant = new GrantTable().add(MemorySegment.NULL.reinterpret(8L << 30));
  private final TransferQueue queue = new TransferQueue(GRACE, false, null);

  private RecordedTransfer add(long offset, long length, long deadline) {
    var transfer =
        new RecordedTransfer(Verb.WRITE, grant, offset, grant.ref(), offset, length, deadline);
    queue.add(transfer);
    return transfer;
  }

  private ScriptedLink attach(long chunkBytes, int depth) {
    var link = new ScriptedLink(chunkBytes, depth);
    queue.attach(link);
    queue.pump(0);
    return link;
  }

  @Property(seed = "1", tries = 200)
  void chunksCoverEachByteOnceInAnyOrderOfCompletionAndAcrossLinks(
      @ForAll @IntRange(max = 500) int length, @ForAll long seed) {
    var random = new SplittableRandom(seed);
    var own = new TransferQueueTest();
    RecordedTransfer transfer = own.add(0, length, FAR_OFF);
    int[] moves = new int[length];
    ScriptedLink link = own.attach(random.nextInt(1, 64), 4);
    while (!link.held.isEmpty()) {
      assertThat(transfer.hasResult()).isFalse();
      int index = random.nextInt(link.held.size());
      Chunk work = link.held.get(index);
      LongStream.range(0, work.length()).forEach(i -> moves[(int) (work.remoteOffset() + i)]++);
      link.end(index, ChunkStatus.DONE);
      if (random.nextInt(8) == 0) {
        link.onClose = ChunkStatus.NOT_RUN;
        own.queue.detach("cut");
        link = own.attach(random.nextInt(1, 64), 4);
      }
      own.queue.pump(0);
      own.queue.pump(0);
    }
    transfer.assertCompleted();
    assertThat(IntStream.of(moves)).allMatch(count -> count == 1);
  }

  @Test
  void cutsSizesBeyondThirtyTwoBits() {
    add(0, (4L << 30) + 1, FAR_OFF);
    assertThat(attach(1 << 30, 16).posted).hasSize(5).endsWith((4L << 30) + "+1");
  }

  @Test
  void shortTransferTakesItsTurnBesideLongOne() {
    add(0, 1000, FAR_OFF);
    add(5000, 8, FAR_OFF);
    assertThat(attach(100, 3).posted).containsExactly("0+100", "5000+8", "100+100");
  }

  @Test
  void burstOfLongTransfersFinishesItsFirstOnesFirst() {
    List<RecordedTransfer> burst =
        IntStream.range(0, 100).mapToObj(_ -> add(0, 1000, FAR_OFF)).toList();
    ScriptedLink link = attach(100, 1);
    for (int chunks = 1; chunks <= 1000; chunks++) {
      link.end(0, ChunkStatus.DONE);
      queue.pump(0);
      queue.pump(0);
      assertThat(burst.stream().filter(RecordedTransfer::hasResult).count())
          .isGreaterThanOrEqualTo(chunks / 10 - 4);
    }
    burst.forEach(RecordedTransfer::assertCompleted);
  }

  @Test
  void longTransfersThatTimeOutGiveTheirPlacesToOthers() {
    IntStream.range(0, 6).forEach(_ -> add(0, 1000, 10));
    add(7000, 200, FAR_OFF);
    attach(100, 8).onClose = ChunkStatus.NOT_RUN;
    queue.expire(10 + GRACE);
    assertThat(attach(100, 8).posted).containsExactly("7000+100", "7100+100");
  }

  @Test
  void grantThatWasRefusedIsNotTriedAgain() {
    List<RecordedTransfer> puts =
        IntStream.range(0, 100).mapToObj(i -> add(i * 8L, 8, FAR_OFF)).toList();
    ScriptedLink link = attach(100, 16);
    link.end(0, ChunkStatus.STALE);
    link.onClose = ChunkStatus.NOT_RUN;
    link.failure = "remote access error";
    queue.pump(0);

    assertThat(attach(100, 16).posted).isEmpty();
    assertThat(puts).noneMatch(put -> put.assertFailed(Fault.STALE_HANDLE).touched());
  }

  @Test
  void transferThatWasNeverPostedTimesOutUntouchedAndIsNeverPosted() {
    RecordedTransfer late = add(0, 8, 10);
    assertThat(queue.expire(4)).isEqualTo(6);
    assertThat(queue.expire(10)).isEqualTo(Long.MAX_VALUE);
    assertThat(late.assertFailed(Fault.TIMEOUT).touched()).isFalse();
    assertThat(attach(100, 3).posted).isEmpty();
  }

  @Test
  void postedTransferGetsItsResultOnlyOnceTheLinkIsClosed() {
    RecordedTransfer late = add(0, 8, 10);
    RecordedTransfer neighbour = add(8, 8, FAR_OFF);
    RecordedTransfer waiting = add(16, 8, FAR_OFF);
    ScriptedLink link = attach(100, 2);

    assertThat(queue.expire(10)).isEqualTo(GRACE);
    assertThat(late.hasResult()).isFalse();
    queue.expire(10 + GRACE);

    assertThat(link.closed).isTrue();
    assertThat(late.assertFailed(Fault.TIMEOUT).touched()).isTrue();
    assertThat(neighbour.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    assertThat(waiting.hasResult()).isFalse();
    assertThat(attach(100, 2).posted).containsExactly("16+8");
  }

  @Test
  void lateTransferWhoseChunksReturnSparesTheLink() {
    RecordedTransfer late = add(0, 1000, 10);
    ScriptedLink link = attach(100, 1);
    queue.expire(10);
    link.end(0, ChunkStatus.DONE);
    queue.pump(11);
    queue.pump(12);

    assertThat(late.assertFailed(Fault.TIMEOUT).touched()).isTrue();
    assertThat(link.posted).hasSize(1);
    assertThat(link.closed).isFalse();
  }

  @Test
  void failureWaitsForTheOtherChunksOfItsTransfer() {
    RecordedTransfer transfer = add(0, 200, FAR_OFF);
    ScriptedLink link = attach(100, 2);
    link.end(1, ChunkStatus.STALE);
    queue.pump(0);
    assertThat(transfer.hasResult()).isFalse();

    link.end(0, ChunkStatus.DONE);
    queue.pump(0);
    assertThat(transfer.assertFailed(Fault.STALE_HANDLE).touched()).isTrue();
  }

  @Test
  void workThatALinkForgotEndsWhenTheLinkIsClosed() {
    RecordedTransfer forgotten = add(0, 8, FAR_OFF);
    attach(100, 2).held.clear();
    queue.detach("it threw");
    assertThat(forgotten.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
  }

  @Test
  void failedLinkIsClosedAndItsLostWorkIsNotPostedAgain() {
    RecordedTransfer lost = add(0, 8, FAR_OFF);
    attach(100, 2).failure = "the cable is out";
    queue.pump(0);

    assertThat(lost.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    assertThat(attach(100, 2).posted).isEmpty();
  }

  @Test
  void retiredLinkFinishesWhatItHoldsAndTheNextOneDoesTheRest() {
    RecordedTransfer transfer = add(0, 30, FAR_OFF);
    ScriptedLink first = attach(10, 2);

    queue.retire("a better one is there");
    first.end(0, ChunkStatus.DONE);
    queue.pump(0);
    queue.pump(0);
    assertThat(first.closed).isFalse();
    first.end(0, ChunkStatus.DONE);
    queue.pump(0);

    assertThat(first.closed).isTrue();
    assertThat(first.posted).containsExactly("0+10", "10+10");
    ScriptedLink second = attach(10, 2);
    second.end(0, ChunkStatus.DONE);
    queue.pump(0);
    assertThat(second.posted).containsExactly("20+10");
    transfer.assertCompleted();
  }

  @Test
  void transferIsNotPostedThroughANicThatHasNoKeyForIt() {
    RecordedTransfer transfer = add(0, 10, FAR_OFF);
    var link = new ScriptedLink(10, 2);

    queue.attach(link, new NicPair(0, 1));
    queue.pump(0);

    assertThat(transfer.assertFailed(Fault.TRANSPORT_ERROR).touched()).isFalse();
    assertThat(link.posted).isEmpty();
  }
}
