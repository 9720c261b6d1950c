package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.local.LocalChannel;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.message.Outbox;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An outbox and an intake on one thread, with a clock that the test sets. */
class MessageProtocolTest {
  private static final long GRACE = 50;
  private static final long SILENCE = 1000;
  private static final long FAR_OFF = 1_000_000;
  private static final int MAX_BYTES = 400_000;
  private static final Grant SOURCE = InboxContract.source(MAX_BYTES + 1);

  private final TestInbox inbox = new TestInbox(MAX_BYTES);
  private final Outbox outbox = new Outbox(GRACE, SILENCE);
  private Intake intake = connect();

  private Intake connect() {
    LocalChannel.Ends ends = LocalChannel.open();
    outbox.attach(ends.sender());
    return new Intake(
        ends.receiver(),
        number -> number == inbox.number ? inbox.destinationFor(0) : null,
        () -> {});
  }

  private RecordedMessage add(Grant source, long offset, int length, int immediate, long deadline) {
    var message =
        new RecordedMessage(
            inbox.number, source, offset, length, OptionalInt.of(immediate), deadline);
    outbox.add(message);
    return message;
  }

  private RecordedMessage add(int length, int immediate, long deadline) {
    return add(SOURCE, 0, length, immediate, deadline);
  }

  private void settle() {
    while (outbox.pump(0) + intake.pump() > 0) {}
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 256, 257, MAX_BYTES})
  void timeoutOnAFullInboxWithdrawsOnlyThatMessage(int length) {
    RecordedMessage impatient = add(length, 1, 10);
    RecordedMessage patient = add(length, 2, FAR_OFF);
    RecordedMessage behind = add(length, 3, 10);
    settle();

    outbox.expire(10);
    settle();
    inbox.post(3);
    settle();

    assertThat(List.of(impatient, behind))
        .noneMatch(it -> it.assertFailed(Fault.TIMEOUT).touched());
    patient.assertCompleted();
    assertThat(inbox.immediates()).containsExactly(2);
    Bytes.assertSame(inbox.next().bytes(), SOURCE.memory().asSlice(0, length));
    assertThat(inbox.receives.free()).isEqualTo(2);
  }

  @Test
  void silentReceiverLeavesAWithdrawnMessageUnknownAfterTheGraceAndKeepsItsChannel() {
    inbox.post(2);
    RecordedMessage late = add(8, 1, 10);
    RecordedMessage patient = add(8, 2, FAR_OFF);
    outbox.pump(0);

    assertThat(outbox.expire(10)).isEqualTo(GRACE);
    assertThat(late.hasResult()).isFalse();
    outbox.expire(10 + GRACE);

    assertThat(late.assertFailed(Fault.TIMEOUT).touched()).isTrue();
    settle();
    patient.assertCompleted();
  }

  @ParameterizedTest
  @CsvSource({"8,false", "400000,false", "8,true"})
  void channelThatAnswersNoWithdrawalFailsAfterTheGraceOrLaterIfOthersWouldFailWithIt(
      int length, boolean others) {
    if (others) {
      add(8, 0, FAR_OFF);
    }
    add(length, 1, 10);
    outbox.pump(0);

    long now = 10;
    for (now += outbox.expire(now); outbox.failure() == null; ) {
      long wait = outbox.expire(now);
      now += outbox.failure() == null ? wait : 0;
      assertThat(now).isBetween(0L, FAR_OFF - 1);
    }

    assertThat(now).isEqualTo(10 + (others ? SILENCE : GRACE));
  }

  @Test
  void fullInboxIsNoSilence() {
    add(8, 1, 10);
    settle();
    outbox.expire(10);
    settle();

    assertThat(outbox.expire(10 + SILENCE)).isEqualTo(Long.MAX_VALUE);
    assertThat(outbox.failure()).isNull();
  }

  @Test
  void roomThatNobodyClaimsWakesAnArmedRingOnlyOnce() {
    LocalChannel.Ends ends = LocalChannel.open();
    Channel out = ends.sender();
    while (out.claim(out.maxFrameBytes()) != Channel.NO_ROOM) {
      out.commit();
    }
    out.flush();
    ends.receiver().progress((_, _, _) -> {});
    var wakeUps = new AtomicInteger();

    out.arm(wakeUps::incrementAndGet);
    out.arm(wakeUps::incrementAndGet);

    assertThat(wakeUps).hasValue(1);
  }

  @Test
  void messageThatArrivesAsItIsWithdrawnCompletes() {
    inbox.post(1);
    RecordedMessage message = add(8, 1, 10);
    outbox.pump(0);

    outbox.expire(10);
    settle();

    message.assertCompleted();
  }

  @Test
  void moreMessagesThanTheWindowWaitAtTheSender() {
    List<RecordedMessage> all = IntStream.range(0, 300).mapToObj(i -> add(8, i, FAR_OFF)).toList();
    settle();

    outbox.failAll(Fault.SHUT_DOWN, "stop");

    assertThat(intake.failure()).isNull();
    assertThat(all.stream().filter(RecordedMessage::touched)).hasSize(256);
  }

  @Test
  void closeRefusesWhatWaitsAndWhatComesLater() {
    List<RecordedMessage> all =
        new ArrayList<>(List.of(add(8, 1, FAR_OFF), add(MAX_BYTES, 2, FAR_OFF)));
    settle();

    CompletableFuture<?> closed = inbox.receives.close();
    assertThat(closed).isNotDone();
    all.add(add(8, 3, FAR_OFF));
    var unknown =
        new RecordedMessage(inbox.number + 1, SOURCE, 0, MAX_BYTES, OptionalInt.empty(), FAR_OFF);
    outbox.add(unknown);
    all.add(unknown);
    settle();

    assertThat(closed).isDone();
    assertThat(all).noneMatch(it -> it.assertFailed(Fault.STALE_HANDLE).touched());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sendEndsOnlyWithItsDelivery(boolean delivered) {
    var delivery = new CompletableFuture<Boolean>();
    inbox.delivery = delivery;
    inbox.post(1);
    RecordedMessage message = add(8, 1, FAR_OFF);
    settle();
    assertThat(message.hasResult()).isFalse();

    var _ =
        delivered
            ? delivery.complete(true)
            : delivery.completeExceptionally(new IllegalStateException());
    settle();

    assertThat(message.assertFailed(delivered ? null : Fault.TRANSPORT_ERROR).touched()).isTrue();
  }

  /** Only an edited handle gets one this far. */
  @Test
  void oversizeMessageTakesNoReceiveAndLeavesTheInboxWorking() {
    inbox.post(1);
    RecordedMessage oversize = add(MAX_BYTES + 1, 1, FAR_OFF);
    RecordedMessage next = add(8, 2, FAR_OFF);

    settle();

    assertThat(oversize.assertFailed(Fault.INVALID).touched()).isFalse();
    next.assertCompleted();
    assertThat(inbox.immediates()).containsExactly(2);
  }

  @ParameterizedTest
  @CsvSource({"8,false", "400000,false", "400000,true"})
  @SuppressWarnings("MustBeClosedChecker") // The test closes the arena in mid-use.
  void sendFromBadMemoryIsNotDeliveredAndFailsNoNeighbour(
      int length, boolean closes, @TempDir Path folder) throws IOException {
    inbox.post(3);
    try (FileChannel file = create(folder)) {
      Arena arena = Arena.ofShared();
      Grant source =
          new GrantTable().add(file.map(FileChannel.MapMode.READ_WRITE, 0, MAX_BYTES, arena));
      RecordedMessage before = add(1, 1, FAR_OFF);
      if (length == MAX_BYTES) {
        settle();
      }
      RecordedMessage bad = add(source, 0, length, 2, FAR_OFF);
      RecordedMessage after = add(2, 3, FAR_OFF);
      if (length == MAX_BYTES) {
        outbox.pump(0);
      }

      if (closes) {
        arena.close();
      } else {
        file.truncate(0);
      }
      settle();

      before.assertCompleted();
      assertThat(bad.assertFailed(Fault.INVALID).touched()).isFalse();
      after.assertCompleted();
      assertThat(inbox.immediates()).containsExactly(1, 3);
      assertThat(inbox.receives.free()).isOne();
    }
  }

  @ParameterizedTest
  @CsvSource({"0,true", "8,true", "9000,true", "8,false", "100000,false"})
  @SuppressWarnings("MustBeClosedChecker") // The test closes the arena in mid-use.
  void receiveInBadMemoryFailsTheInboxAndTellsTheSenderWhy(
      int length, boolean closes, @TempDir Path folder) throws IOException {
    try (FileChannel file = create(folder)) {
      Arena arena = Arena.ofShared();
      inbox.post(
          new Receive(
              new GrantTable().add(file.map(FileChannel.MapMode.READ_WRITE, 0, MAX_BYTES, arena)),
              0,
              false));
      if (closes) {
        arena.close();
      } else {
        file.truncate(0);
      }
      RecordedMessage message = add(length, 1, FAR_OFF);

      settle();

      message.assertFailed(Fault.INVALID);
      assertThat(inbox.failures).containsExactly(ReceiveQueue.CLOSED_MEMORY);
      assertThat(inbox.arrivals).isEmpty();
    }
  }

  private static FileChannel create(Path folder) throws IOException {
    return FileChannel.open(
        folder.resolve("memory"),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  @Property(seed = "1", tries = 300)
  void resultsTellTheTruthThroughTimeoutsAndCuts(@ForAll long seed) {
    new MessageProtocolTest().runAtRandom(new SplittableRandom(seed));
  }

  private void runAtRandom(SplittableRandom random) {
    inbox.post(2);
    List<RecordedMessage> all = new ArrayList<>();
    List<Integer> lengths = new ArrayList<>();
    List<Integer> arrived = new ArrayList<>();
    for (long now = 0; now < 300 || outbox.size() > 0 || !inbox.arrivals.isEmpty(); now++) {
      int step = random.nextInt(40);
      if (step < 4 && now < 300) {
        lengths.add(random.nextInt(random.nextBoolean() ? 300 : MAX_BYTES));
        all.add(add(lengths.getLast(), all.size(), now + random.nextInt(1, 200)));
      } else if (step < 18) {
        outbox.pump(now);
      } else if (step < 32) {
        intake.pump();
      } else if (step < 35) {
        outbox.expire(now);
      } else if (step == 35) {
        assertThat(intake.failure()).isNull();
        assertThat(outbox.failure()).matches(why -> why == null || why.contains("not answered"));
        outbox.detach("cut");
        intake.pump();
        intake.close();
        intake = connect();
      } else if (!inbox.arrivals.isEmpty()) {
        TestInbox.Arrival arrival = inbox.next();
        arrived.add(arrival.immediate().orElseThrow());
        assertThat(
                arrival
                    .bytes()
                    .mismatch(SOURCE.memory().asSlice(0, lengths.get(arrived.getLast()))))
            .isEqualTo(-1);
        inbox.post(arrival.receive());
      }
    }
    intake.close();

    assertThat(arrived).isSorted().doesNotHaveDuplicates();
    for (int i = 0; i < all.size(); i++) {
      RecordedMessage message = all.get(i);
      if (message.failure() == null || !message.touched()) {
        assertThat(arrived.contains(i)).isEqualTo(message.failure() == null);
      }
    }
    assertThat(inbox.receives.free()).isEqualTo(2);
  }

  @Property(seed = "1", tries = 300)
  void framesOfAnyContentThrowNothingAndWriteNothingPastAReceive(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var small = new TestInbox(300);
    Grant memory = new GrantTable().add(Arena.ofAuto().allocate(1000));
    small.post(new Receive(memory, 0, false));
    LocalChannel.Ends ends = LocalChannel.open();
    var own = new Intake(ends.receiver(), _ -> small.destinationFor(0), () -> {});
    Channel out = ends.sender();

    for (int i = 0; i < 20; i++) {
      int length = random.nextBoolean() ? 32 + random.nextInt(3) * 150 : random.nextInt(1, 600);
      MemorySegment frame = out.sendBuffer().asSlice(out.claim(length), length).fill((byte) 1);
      if (length >= 32) {
        ByteBuffer header = frame.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        header
            .putInt(random.nextInt(1, 4))
            .putInt(random.nextInt(4))
            .putLong(1)
            .putLong(random.nextInt(2));
        header.putInt(random.nextInt(-1, 4) * 150);
      }
      out.commit();
      out.flush();
      own.pump();
    }

    Bytes.assertZero(memory.memory().asSlice(300));
  }
}
