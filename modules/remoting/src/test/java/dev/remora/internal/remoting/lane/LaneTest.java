package dev.remora.internal.remoting.lane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.local.LocalChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaneTest {
  private static final int LARGE = Frame.LARGE_BYTES + 1;
  private static final int HUGE = Frame.HUGE_BYTES + 1;

  @Property(tries = 25, seed = "15")
  void everyMessageArrivesOnceAndInOrderWhateverIsCut(@ForAll long seed) {
    runWithCuts(new ScriptedLane(), new Random(seed), LaneTest::size);
  }

  @Property(tries = 8, seed = "16")
  void everyMessageArrivesOnceAndInOrderWhateverPiecesFail(@ForAll long seed) {
    var random = new Random(seed);
    var lane = new ScriptedLane();
    lane.lender.worthwhile = true;
    lane.lender.failsToLend = _ -> random.nextInt(12) == 0;
    lane.lender.failsToGet = _ -> random.nextInt(12) == 0;
    runWithCuts(
        lane,
        random,
        it -> it.nextInt(40) == 0 ? Frame.PIECE_BYTES + it.nextInt(HUGE) : it.nextInt(200));
    assertThat(lane.lender.fetchedBytes).isPositive();
    assertThat(lane.lender.lent.keySet()).isEmpty();
  }

  private static void runWithCuts(ScriptedLane lane, Random random, ToIntFunction<Random> size) {
    lane.metadata =
        it ->
            ScriptedLane.bytes(
                (int) it.message, (int) it.message % 50 == 0 ? 70_000 : (int) it.message % 3);
    List<String> recipients = new ArrayList<>();
    List<Integer> sizes = new ArrayList<>();
    List<Boolean> barriers = new ArrayList<>();
    int offeredBarriers = 0;
    for (int step = 0; step < 1500; step++) {
      int dice = random.nextInt(100);
      if (dice < 40) {
        recipients.add(random.nextInt(40) == 0 ? "*" : "to-" + random.nextInt(12));
        sizes.add(size.applyAsInt(random));
        lane.send(recipients.getLast(), recipients.size() - 1, sizes.getLast());
      } else if (dice < 42) {
        int before = recipients.size();
        offeredBarriers++;
        lane.outbox.offer(
            new Barrier(
                () ->
                    barriers.add(
                        lane.numbers().stream().filter(it -> it < before).count() == before)));
      } else if (dice < 65) {
        lane.pumpWriter();
      } else if (dice < 90) {
        lane.pumpReader();
      } else if (dice < 99 && !lane.offloaded.isEmpty()) {
        (random.nextBoolean() ? lane.offloaded.removeFirst() : lane.offloaded.removeLast()).run();
      } else if (dice == 99) {
        lane.replace();
      }
    }
    lane.settle();

    List<Integer> numbers = lane.numbers();
    assertThat(numbers.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, sizes.size()).boxed().toList());
    for (String to : Set.copyOf(recipients)) {
      assertThat(
              numbers.stream()
                  .filter(it -> recipients.get(it).equals(to) || recipients.get(it).equals("*")))
          .isSorted();
    }
    for (Incoming message : lane.delivered) {
      int number = Integer.parseInt(message.payload().manifest());
      assertThat(
              Arrays.mismatch(
                  message.payload().bytes(), ScriptedLane.bytes(number, sizes.get(number))))
          .isEqualTo(-1);
      assertThat(message.metadata())
          .isEqualTo(lane.metadata.apply(ScriptedLane.message("any", number, 0)));
      assertThat(message.recipient().text).isEqualTo(recipients.get(number));
      assertThat(message.sender() == null ? null : message.sender().text)
          .isEqualTo(number % 3 == 0 ? null : "from-" + number);
      assertThat(message.payload().buffered()).isEqualTo(number % 2 == 0);
    }
    assertThat(barriers).hasSize(offeredBarriers).doesNotContain(false);
    assertThat(lane.outbox.holdsAny()).isFalse();
    assertThat(lane.writer.isBusy()).isFalse();
  }

  @Test
  void aHugeMessageHoldsUpOnlyItsOwnRecipient() {
    var lane = new ScriptedLane();
    lane.send("slow", 0, HUGE);
    lane.send("slow", 1, 10);
    lane.pump();
    lane.runOffloaded();
    lane.pumpReader();
    lane.pumpWriter();
    lane.send("other", 2, 10);
    lane.send("third", 3, LARGE);
    for (int round = 0; round < 5; round++) {
      lane.pumpWriter();
      lane.pumpReader();
      lane.runOffloaded();
    }
    assertThat(lane.numbers()).containsExactly(2, 3);

    lane.settle();
    assertThat(lane.numbers()).containsExactly(2, 3, 0, 1);
  }

  @Test
  void aFloodOfSmallMessagesDoesNotStarveALargeOne() {
    var lane = new ScriptedLane();
    lane.send("large", 0, 4 * LARGE);
    IntStream.range(1, 2000).forEach(number -> lane.send("small", number, 10_000));
    for (int round = 0; round < 20; round++) {
      lane.pumpWriter();
      lane.pumpReader();
      lane.runOffloaded();
    }
    assertThat(lane.numbers()).contains(0).doesNotContain(1999);
  }

  @Test
  void aReceiverThatDeliversNothingIsSentABoundedAmount() {
    var lane = new ScriptedLane();
    IntStream.range(0, 100).forEach(number -> lane.send("to-" + number, number, 1 << 20));
    lane.pump();
    assertThat(lane.offloaded).hasSize(64);

    lane.settle();
    assertThat(lane.delivered).hasSize(100);
  }

  @Test
  void aMessageAboveThePeersLimitIsReportedAndTheLaneLivesOn() {
    var lane = new ScriptedLane();
    lane.send("to", 0, ScriptedLane.LIMIT + 1);
    lane.send("to", 1, 0);
    lane.settle();
    assertThat(lane.tooLarge).map(it -> it.message).containsExactly(0);
    assertThat(lane.numbers()).containsExactly(1);
    assertThat(lane.outbox.holdsAny()).isFalse();
  }

  @Test
  void aPathMayBeLongerThanTheChannelHolds() {
    var lane = new ScriptedLane();
    String name = "é".repeat(200_000);
    lane.send(name, 0, 1);
    lane.settle();
    assertThat(lane.delivered.getFirst().recipient().text).isEqualTo(name);
  }

  @Test
  void aPingIsAnsweredWhileADeliveryTakesLong() {
    var lane = new ScriptedLane();
    lane.send("to", 0, LARGE);
    lane.pump();
    long before = lane.writer.answers();
    lane.writer.ping();
    lane.pump();
    assertThat(lane.writer.answers()).isEqualTo(before + 1);
    assertThat(lane.delivered).isEmpty();
  }

  @Test
  void theFenceWaitsForWhatIsBeingDelivered() {
    var lane = new ScriptedLane();
    lane.send("to", 0, LARGE);
    lane.pump();
    CompletableFuture<Long> count = lane.session.fence();
    assertThat(lane.reader.failure()).contains("replaced");
    lane.reader.close("fenced");
    assertThat(count).isNotDone();

    lane.runOffloaded();
    assertThat(count).isCompletedWithValue(1L);
  }

  @Test
  void aFencedSessionTakesNoLane() {
    var lane = new ScriptedLane();
    var session = new Session(9, lane);
    assertThat(session.fence()).isCompletedWithValue(0L);
    LocalChannel.Ends ends = LocalChannel.open();
    var reader = new LaneReader(ends.receiver(), () -> session, () -> {});
    Frame.tryWriteControl(ends.sender(), Frame.HELLO, 0, 9);
    ends.sender().flush();
    reader.pump(0);
    assertThat(reader.failure()).contains("not the one");
  }

  @ParameterizedTest
  @ValueSource(bytes = {0, Frame.HELLO, Frame.MESSAGE, Frame.DATA, Frame.ACK, Frame.PIECE})
  void aFrameThatBreaksTheProtocolEndsTheLane(byte kind) {
    var lane = new ScriptedLane();
    Frame.tryWriteControl(lane.ends.sender(), kind, 0, 1);
    lane.ends.sender().flush();
    lane.pumpReader();
    assertThat(lane.reader.failure()).contains("protocol");
    assertThat(lane.delivered).isEmpty();
  }

  @Test
  void anAcknowledgementOfWhatWasNeverSentEndsTheLane() {
    var lane = new ScriptedLane();
    Frame.tryWriteControl(lane.ends.receiver(), Frame.ACK, 0, 1);
    lane.ends.receiver().flush();
    lane.pumpWriter();
    assertThat(lane.writer.failure()).contains("protocol");
  }

  private static int size(Random random) {
    int dice = random.nextInt(1000);
    if (dice < 2) {
      return HUGE;
    }
    return dice < 40
        ? LARGE + random.nextInt(LARGE)
        : random.nextInt(dice < 150 ? Frame.LARGE_BYTES : 200);
  }
}
