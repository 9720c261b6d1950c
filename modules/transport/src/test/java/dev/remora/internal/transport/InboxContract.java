package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Message;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Pending;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How every device's channels carry messages. See {@link DeviceContract}. */
public abstract class InboxContract {
  private static final int MAX_BYTES = 10_000;

  protected TestNode near;
  protected TestNode far;
  protected final TestInbox inbox = new TestInbox(MAX_BYTES);
  protected TestChannel sender;

  /** As {@link ConnectedDevices#open}. */
  protected abstract Availability open(GrantTable grants);

  @BeforeEach
  protected void connect() {
    near = new TestNode(this::open);
    far = new TestNode(this::open);
    sender = new TestChannel(near.device(), far.device(), 0);
  }

  @AfterEach
  protected void close() throws Exception {
    for (AutoCloseable resource : Arrays.asList(sender, inbox, near, far)) {
      if (resource != null) {
        resource.close();
      }
    }
  }

  /** Random bytes that no device knows, since a channel needs no registration. */
  protected static Grant source(int size) {
    return new GrantTable().add(Bytes.fill(Arena.ofAuto().allocate(size), 1));
  }

  @Test
  protected void deliversBytesAndImmediatesInOrder() {
    inbox.post(21);
    Grant source = source(MAX_BYTES + 1);
    List<Integer> lengths = List.of(0, 1, 64, 256, 257, 4097, MAX_BYTES);
    List<OptionalInt> immediates =
        List.of(OptionalInt.empty(), OptionalInt.of(0), OptionalInt.of(0x80010203));
    List<RecordedMessage> sends = new ArrayList<>();
    lengths.forEach(
        length -> immediates.forEach(it -> sends.add(sender.add(inbox, source, 1, length, it))));

    sender.finish();

    sends.forEach(RecordedMessage::assertCompleted);
    for (int length : lengths) {
      for (OptionalInt immediate : immediates) {
        TestInbox.Arrival arrival = inbox.next();
        assertThat(arrival.immediate()).isEqualTo(immediate);
        Bytes.assertSame(arrival.bytes(), source.memory().asSlice(1, length));
      }
    }
  }

  @Test
  protected void carriesTheLongestMessage() {
    Grant source = source(Message.MAX_BYTES);
    var large = new TestInbox(Message.MAX_BYTES);
    large.post(1);

    RecordedMessage send = sender.add(large, source, 0, Message.MAX_BYTES, OptionalInt.empty());
    sender.finish();

    send.assertCompleted();
    Bytes.assertSame(large.next().bytes(), source.memory());
  }

  @Test
  protected void fullInboxHoldsUpNoOtherOnTheSameChannel() {
    inbox.post(1);
    var other = new TestInbox(8);
    other.post(1);
    Grant source = source(MAX_BYTES);
    List<RecordedMessage> sends =
        IntStream.range(0, 4)
            .mapToObj(i -> sender.add(inbox, source, 0, MAX_BYTES, OptionalInt.of(i)))
            .toList();
    sender.runUntil(sends.getFirst()::hasResult);

    RecordedMessage passing = sender.signal(other, 3);
    sender.runUntil(passing::hasResult);

    passing.assertCompleted();
    assertThat(sends.subList(1, 4)).noneMatch(RecordedMessage::hasResult);
    inbox.post(3);
    sender.finish();
    assertThat(inbox.immediates()).containsExactly(0, 1, 2, 3);
  }

  @Test
  protected void sendersShareFewReceivesAndEachKeepsItsOrder() {
    int count = 200;
    inbox.post(2);
    var loopback = new LoopbackDevice();
    try (var second = new TestChannel(near.device(), far.device(), 1);
        var local = new TestChannel(loopback, loopback, 2)) {
      List<CompletableFuture<Void>> running =
          Stream.of(sender, second, local)
              .map(
                  each ->
                      CompletableFuture.runAsync(
                          () -> {
                            var sends =
                                IntStream.range(0, count)
                                    .mapToObj(i -> each.signal(inbox, i))
                                    .toList();
                            each.finish();
                            sends.forEach(RecordedMessage::assertCompleted);
                          },
                          task -> Thread.ofPlatform().daemon().start(task)))
              .toList();

      int[] expected = new int[3];
      for (int i = 0; i < 3 * count; i++) {
        TestInbox.Arrival arrival = inbox.next();
        assertThat(arrival.immediate()).hasValue(expected[arrival.sender()]++);
        inbox.post(arrival.receive());
      }
      running.forEach(CompletableFuture::join);
    }
  }

  @Test
  protected void cutConnectionsDeliverEachCompletedSendOnceAndLoseNoReceive() {
    inbox.post(100);
    Grant source = source(MAX_BYTES);
    List<RecordedMessage> sends =
        IntStream.range(0, 100)
            .mapToObj(i -> sender.add(inbox, source, 0, MAX_BYTES, OptionalInt.of(i)))
            .toList();

    for (int i = 0; i < 100; i += 20) {
      sender.runUntil(sends.get(i)::hasResult);
      sender.cut("cut");
    }
    sender.finish();
    sender.closeReceivingEnd();

    List<Integer> arrived = inbox.immediates();
    assertThat(arrived).isSorted().doesNotHaveDuplicates();
    for (int i = 0; i < 100; i++) {
      if (sends.get(i).failure() == null) {
        assertThat(arrived).contains(i);
      } else if (!sends.get(i).touched()) {
        assertThat(arrived).doesNotContain(i);
      }
    }
    assertThat(inbox.receives.free()).isEqualTo(100 - arrived.size());
  }

  @Test
  protected void channelThatNobodyReadsFillsUpWithoutFailingAndThenLosesNothing()
      throws InterruptedException {
    Pending<Channel> pending = near.device().dialChannel(TestNode.newPoller());
    AcceptedChannel accepted = far.device().acceptChannel(pending.offer(), TestNode.newPoller());
    Channel in = accepted.channel();
    Channel out = pending.connect(accepted.answer()).toCompletableFuture().join();
    try {
      int size = out.maxFrameBytes();
      assertThat(size).isGreaterThanOrEqualTo(Channel.MIN_FRAME_BYTES);
      long sent = 0;
      for (long at = out.claim(size); at != Channel.NO_ROOM; at = out.claim(size)) {
        assertThat(sent * size).as("the bytes that the channel holds").isLessThan(64 << 20);
        out.sendBuffer().set(ValueLayout.JAVA_LONG_UNALIGNED, at + size - Long.BYTES, sent++);
        out.commit();
        out.flush();
        out.progress((_, _, _) -> {});
      }
      var wakeUps = new Semaphore(0);
      List<Long> received = new ArrayList<>();
      Channel.Frames keep =
          (buffer, at, length) ->
              received.add(buffer.get(ValueLayout.JAVA_LONG_UNALIGNED, at + length - Long.BYTES));

      while (received.size() < sent || out.claim(size) == Channel.NO_ROOM) {
        out.arm(wakeUps::release);
        in.arm(wakeUps::release);
        if (out.progress((_, _, _) -> {}) + in.progress(keep) == 0) {
          assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by an end").isTrue();
        }
        assertThat(Arrays.asList(out.failure(), in.failure())).containsOnlyNulls();
      }

      assertThat(received).isEqualTo(LongStream.range(0, sent).boxed().toList());
    } finally {
      out.close();
      in.close();
    }
  }
}
