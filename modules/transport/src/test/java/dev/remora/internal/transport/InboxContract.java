package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How every device carries sends and notifications. See {@link DeviceContract}. */
public abstract class InboxContract {
  private static final int MAX_BYTES = 10_000;

  protected TestNode near;
  protected TestNode far;
  protected TestInbox inbox;
  protected TestConnection sender;

  /** As {@link ConnectedDevices#open}. */
  protected abstract Availability open(GrantTable grants);

  @BeforeEach
  protected void connect() {
    near = new TestNode(this::open);
    far = new TestNode(this::open);
    inbox = new TestInbox(far, MAX_BYTES);
    sender = inbox.connect(near.device());
  }

  @AfterEach
  protected void close() throws Exception {
    for (AutoCloseable resource : Arrays.asList(inbox, near, far)) {
      if (resource != null) {
        resource.close();
      }
    }
  }

  protected static Order signal(int immediate) {
    return Order.send(Grant.NONE, 0, 0).withImmediate(immediate);
  }

  @Test
  protected void deliversBytesAndImmediatesInOrder() {
    inbox.post(20);
    Grant source = near.register(MAX_BYTES + 1);
    Bytes.fill(source.memory(), 1);
    List<Order> sends = new ArrayList<>();
    for (int length : new int[] {0, 1, 64, 4097, MAX_BYTES}) {
      Order plain = Order.send(source, 1, length);
      sends.addAll(
          List.of(plain, plain.withImmediate(0), plain.withImmediate(0x80010203), signal(-1)));
    }
    List<RecordedTransfer> results = sends.stream().map(sender::add).toList();
    sender.finish();

    results.forEach(RecordedTransfer::assertCompleted);
    for (Order send : sends) {
      TestInbox.Arrival arrival = inbox.next();
      assertThat(arrival.immediate()).isEqualTo(send.immediate());
      Bytes.assertSame(arrival.bytes(), source.memory().asSlice(1, send.pieces().bytes()));
    }
  }

  @Test
  protected void carriesTheLongestMessage() {
    Grant source = near.allocate(Order.MAX_SEND_BYTES);
    Bytes.fill(source.memory(), 1);
    try (var large = new TestInbox(far, Order.MAX_SEND_BYTES)) {
      large.post(1);
      large
          .connect(near.device())
          .run(Order.send(source, 0, Order.MAX_SEND_BYTES))
          .assertCompleted();
      Bytes.assertSame(large.next().bytes(), source.memory());
    }
  }

  @Test
  protected void fullInboxHoldsUpItsSendersAndNothingElse() {
    inbox.post(1);
    RecordedTransfer first = sender.add(signal(1));
    RecordedTransfer second = sender.add(signal(2));
    sender.runUntil(first::hasResult);
    Receive used = inbox.next().receive();

    try (var plain = new TestConnection(near.device(), far.device());
        var other = new TestInbox(far, 8)) {
      other.post(1);
      plain.run(Verb.WRITE, near.allocate(8), far.allocate(8).ref()).assertCompleted();
      other.connect(near.device()).run(signal(3)).assertCompleted();
    }
    sender.queue().pump(System.nanoTime());
    assertThat(second.hasResult()).isFalse();

    inbox.post(used);
    sender.finish();
    assertThat(inbox.next().immediate()).hasValue(2);
  }

  @Test
  protected void sendersOnAllPathsShareFewReceivesAndEachKeepsItsOrder() {
    int count = 200;
    inbox.post(2);
    TestConnection second = inbox.connect(near.device());
    var local = new TestConnection(new LocalSends(inbox.receives, inbox.arrivalsOf(2)));
    List<CompletableFuture<Void>> running =
        Stream.of(sender, second, local)
            .map(
                each ->
                    CompletableFuture.runAsync(
                        () -> {
                          List<RecordedTransfer> sends =
                              IntStream.range(0, count).mapToObj(i -> each.add(signal(i))).toList();
                          each.finish();
                          sends.forEach(RecordedTransfer::assertCompleted);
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
    local.close();
  }

  @Test
  protected void notificationComesOnceAndAfterTheLastByte() {
    inbox.post(8);
    long chunk = sender.queue().link().chunkBytes();
    for (long size : new long[] {0, 1, 5000, 2 * chunk + 3}) {
      Grant source = near.allocate(size);
      Grant target = far.allocate(size);
      Bytes.fill(source.memory(), size);
      var mismatch = new AtomicLong(0);
      inbox.onArrival = () -> mismatch.set(target.memory().mismatch(source.memory()));
      Pieces pieces =
          size == 5000
              ? new Pieces.Scattered(
                  List.of(
                      new Pieces.Range(source, 0, 0, 100),
                      new Pieces.Range(source, 100, 100, 4900)))
              : new Pieces.Range(source, 0, 0, size);

      sender
          .run(Order.move(Verb.WRITE, pieces, target.ref()).withImmediate((int) size))
          .assertCompleted();

      TestInbox.Arrival arrival = inbox.next();
      assertThat(arrival.immediate()).hasValue((int) size);
      assertThat(arrival.bytes().byteSize()).isZero();
      assertThat(mismatch).hasValue(-1);
    }
    inbox.release(sender.passive());
    assertThat(inbox.arrivals).isEmpty();
  }

  @Test
  protected void refusedWriteNotifiesNobodyAndCostsNoReceive() {
    inbox.post(1);
    Grant dead = far.allocate(8);
    far.revoke(dead);

    RecordedTransfer put =
        sender.add(
            Order.move(Verb.WRITE, new Pieces.Range(near.allocate(8), 0, 0, 8), dead.ref())
                .withImmediate(1));
    RecordedTransfer neighbour = sender.add(signal(2));
    sender.finish();

    put.assertFailed(Fault.STALE_HANDLE);
    neighbour.assertCompleted();
    assertThat(inbox.next().immediate()).hasValue(2);
    assertThat(inbox.failures).isEmpty();
  }

  /** Only an edited handle gets one this far. */
  @Test
  protected void oversizeSendWritesNothingPastItsReceiveAndLeavesTheInboxWorking() {
    Grant memory = far.allocate(2 * MAX_BYTES);
    inbox.post(new Receive(memory, 0, false));
    Grant source = near.allocate(MAX_BYTES + 1);
    Bytes.fill(source.memory(), 1);

    assertThat(sender.run(Order.send(source, 0, MAX_BYTES + 1)).failure()).isNotNull();

    Bytes.assertZero(memory.memory().asSlice(MAX_BYTES));
    sender.run(signal(1)).assertCompleted();
    assertThat(inbox.next().immediate()).hasValue(1);
  }

  @Test
  protected void cutConnectionsDeliverEachCompletedSendOnceAndLoseNoReceive() {
    inbox.post(100);
    Grant source = near.allocate(MAX_BYTES);
    List<RecordedTransfer> sends =
        IntStream.range(0, 100)
            .mapToObj(i -> sender.add(Order.send(source, 0, MAX_BYTES).withImmediate(i)))
            .toList();
    for (int i = 0; i < 100; i += 20) {
      sender.runUntil(sends.get(i)::hasResult);
      sender.queue().detach("cut");
    }
    sender.finish();
    sender.queue().detach("cut");
    inbox.release(sender.passive());

    List<Integer> arrived =
        inbox.arrivals.stream().map(it -> it.immediate().orElseThrow()).toList();
    assertThat(arrived).isSorted().doesNotHaveDuplicates();
    for (int i = 0; i < 100; i++) {
      if (sends.get(i).failure() == null) {
        assertThat(arrived).contains(i);
      } else if (!sends.get(i).touched()) {
        assertThat(arrived).doesNotContain(i);
      }
    }
    for (int i = arrived.size(); i < 100; i++) {
      sender.run(signal(i)).assertCompleted();
    }
  }
}
