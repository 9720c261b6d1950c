package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;

/** Sends, notifications and waits, the same on every transport. */
abstract class InboxesContract extends ThreeNodes {
  private static final InboxOptions SMALL =
      InboxOptions.defaults().withSlots(2).withMaxMessageSize(100);

  /** An inbox and its receiver. */
  private record Box(RdmaInbox inbox, TestProbe<RdmaArrival> probe) {
    Box(Member owner, InboxOptions options, TestProbe<RdmaArrival> probe) {
      this(get(owner.rdma().openInbox(options, probe.ref())), probe);
    }

    static Box on(Member owner, InboxOptions options) {
      return new Box(owner, options, owner.kit().createTestProbe());
    }

    RdmaArrival next() {
      return probe.receiveMessage(PATIENCE);
    }

    int nextImmediate() {
      RdmaArrival arrival = next();
      arrival.release();
      return arrival.immediate().orElseThrow();
    }
  }

  InboxesContract(String transport) {
    super(transport);
  }

  private static MemorySegment bytesOf(RdmaArrival arrival) {
    return MemorySegment.ofArray(arrival.bytes().toArray());
  }

  @Test
  void sendsArriveWithTheirBytesSenderAndImmediate() {
    Box box = Box.on(b, SMALL);
    for (Member sender : List.of(a, b)) {
      RdmaRegion source = filled(sender.rdma(), 100, 1);

      var done = get(run(sender, RdmaOp.send(source.buffer(), box.inbox)));
      get(run(c, RdmaOp.send(source.buffer().slice(1, 7), box.inbox).withImmediate(0x80000001)));

      RdmaArrival first = box.next();
      RdmaArrival second = box.next();
      assertThat(done.transport()).isEqualTo(sender.equals(b) ? "local" : transport);
      assertThat(first)
          .extracting(
              RdmaArrival::inbox, RdmaArrival::from, RdmaArrival::immediate, RdmaArrival::length)
          .containsExactly(box.inbox, sender.address(), OptionalInt.empty(), 100);
      assertThat(second)
          .extracting(RdmaArrival::from, RdmaArrival::immediate)
          .containsExactly(sender.address(), OptionalInt.of(0x80000001));
      Bytes.assertSame(bytesOf(first), source.segment());
      Bytes.assertSame(bytesOf(second), source.segment().asSlice(1, 7));
      first.release();
      first.release();
      second.release();
      assertThatThrownBy(first::bytes)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("released");
      assertThatThrownBy(first::buffer).isInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void eachNodesSendsKeepTheirOrderFromTheFirstOn() {
    int count = transport.equals("verbs") ? 100 : 3000;
    Box box = Box.on(b, SMALL);
    Map<Address, Integer> expected = new HashMap<>();
    List<CompletionStage<?>> sends = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      for (Member sender : List.of(a, b, c)) {
        sends.add(run(sender, RdmaOp.signal(box.inbox, i)));
      }
    }

    for (int i = 0; i < 3 * count; i++) {
      RdmaArrival arrival = box.next();
      assertThat(arrival.immediate()).hasValue(expected.merge(arrival.from(), 1, Integer::sum) - 1);
      arrival.release();
    }
    sends.forEach(Results::get);
  }

  @Test
  void slowReceiverSlowsItsSendersAndNothingElse() {
    Box slow = Box.on(b, SMALL.withSlots(1));
    Box other = Box.on(b, SMALL);
    RdmaBuffer source = get(a.rdma().allocate(101)).buffer();
    get(run(a, RdmaOp.signal(slow.inbox, 1)));
    var waiting = run(a, RdmaOp.signal(slow.inbox, 2)).toCompletableFuture();

    assertThat(refusal(run(a, RdmaOp.send(source, slow.inbox)), Reason.INVALID))
        .contains("101", "100");
    get(run(a, RdmaOp.signal(other.inbox, 3)));
    get(a.rdma().put(source, get(b.rdma().allocate(101)).buffer()));
    Results.failure(
        c.rdma().run(RdmaOp.signal(slow.inbox, 4).withTimeout(Duration.ofMillis(300))),
        Reason.TIMEOUT);

    assertThat(waiting).isNotDone();
    assertThat(List.of(slow.nextImmediate(), slow.nextImmediate())).containsExactly(1, 2);
    get(waiting);
  }

  @Test
  void sendThatTimesOutOnAFullInboxIsWithdrawnAlone() {
    Box box = Box.on(b, SMALL.withSlots(1));
    get(run(a, RdmaOp.signal(box.inbox, 1)));
    var patient = run(a, RdmaOp.signal(box.inbox, 2));

    refusal(
        a.rdma().run(RdmaOp.signal(box.inbox, 3).withTimeout(Duration.ofMillis(300))),
        Reason.TIMEOUT);
    var later = run(a, RdmaOp.signal(box.inbox, 4));

    assertThat(List.of(box.nextImmediate(), box.nextImmediate(), box.nextImmediate()))
        .containsExactly(1, 2, 4);
    get(patient);
    get(later);
  }

  @Test
  void manyInboxesShareOneConnection() {
    get(run(a, RdmaOp.signal(Box.on(b, SMALL).inbox, 0)));
    int channels = b.faults().channels.get();
    int links = a.faults().links.get();

    for (int i = 0; i < 10; i++) {
      Box box = Box.on(b, SMALL);
      get(run(a, RdmaOp.signal(box.inbox, i)));
      assertThat(box.nextImmediate()).isEqualTo(i);
    }

    assertThat(b.faults().channels).hasValue(channels).hasPositiveValue();
    assertThat(a.faults().links).hasValue(links);
  }

  @Test
  void forwardedWaitsDoNotHoldUpTheSendThatEndsThem() {
    Box box = Box.on(b, SMALL);
    RdmaBuffer source = get(b.rdma().allocate(8)).buffer();
    var waits =
        Stream.generate(() -> run(a, RdmaOp.awaitArrivals(box.inbox, 1))).limit(140).toList();

    get(run(a, RdmaOp.awaitArrivals(box.inbox, 0)));
    get(run(a, RdmaOp.send(source, box.inbox)));

    waits.forEach(Results::get);
  }

  @Test
  void notificationOfAChunkedGatherComesOnceAfterItsLastByte() {
    Box box = Box.on(b, SMALL);
    RdmaRegion source = filled(a.rdma(), 2L * CHUNK + 5, 1);
    RdmaRegion target = get(b.rdma().allocate(2L * CHUNK + 5));
    RdmaBuffer all = source.buffer();

    var put =
        run(
            a,
            RdmaOp.put(List.of(all.slice(0, 3), all.slice(3, 2L * CHUNK + 2)), target.buffer())
                .notifying(box.inbox, -1));

    assertThat(box.nextImmediate()).isEqualTo(-1);
    Bytes.assertSame(target.segment(), source.segment());
    assertThat(get(put).bytes()).isEqualTo(all.size());
    get(run(a, RdmaOp.put(all.slice(0, 8), target.buffer()).notifying(box.inbox, 2)));
    assertThat(box.nextImmediate()).isEqualTo(2);
    refusal(run(a, RdmaOp.put(all, all).notifying(box.inbox, 3)), Reason.INVALID);
  }

  @Test
  void postedBufferReceivesInPlaceAndHoldsItsRegionUntilThen() {
    Box box = Box.on(b, SMALL.withSlots(0));
    RdmaRegion source = filled(a.rdma(), 60, 1);
    RdmaRegion own = get(b.rdma().register(Arena.ofAuto().allocate(300)));
    refusal(b.rdma().postReceive(box.inbox, own.buffer().slice(0, 99)), Reason.INVALID);
    refusal(b.rdma().postReceive(box.inbox, source.buffer()), Reason.INVALID);
    refusal(a.rdma().postReceive(box.inbox, source.buffer()), Reason.INVALID);
    var send = run(a, RdmaOp.send(source.buffer(), box.inbox));

    get(b.rdma().postReceive(box.inbox, own.buffer().slice(100, 100)));
    get(b.rdma().postReceive(box.inbox, own.buffer().slice(200, 100)));

    assertThat(box.next().buffer()).isEqualTo(own.buffer().slice(100, 60));
    get(send);
    Bytes.assertSame(own.segment().asSlice(100, 60), source.segment());
    Bytes.assertZero(own.segment().asSlice(160));
    var released = own.release().toCompletableFuture();
    get(b.rdma().allocate(8));
    assertThat(released).isNotDone();
    get(b.rdma().closeInbox(box.inbox));
    get(released);
  }

  @Test
  void afterThreeArrivalsASequenceSendsOn() {
    Box gate = Box.on(b, SMALL.withSlots(3));
    Box next = Box.on(c, SMALL);
    RdmaRegion relay = get(b.rdma().allocate(3));
    RdmaRegion source = filled(a.rdma(), 3, 1);
    int forwarded = a.faults().forwards.get();
    var chain =
        run(
                a,
                RdmaOp.sequence(
                    List.of(
                        RdmaOp.awaitArrivals(gate.inbox, 3),
                        RdmaOp.send(relay.buffer(), next.inbox),
                        RdmaOp.signal(next.inbox, 7))))
            .toCompletableFuture();

    for (int i = 0; i < 3; i++) {
      assertThat(chain).isNotDone();
      assertThat(
              refusal(
                  b.rdma()
                      .run(RdmaOp.awaitArrivals(gate.inbox, 3).withTimeout(Duration.ofMillis(30))),
                  Reason.TIMEOUT))
          .contains("3 arrivals");
      get(
          run(
              a,
              RdmaOp.put(source.buffer().slice(i, 1), relay.buffer().slice(i, 1))
                  .notifying(gate.inbox, i)));
    }

    Bytes.assertSame(bytesOf(next.next()), source.segment());
    assertThat(next.next().from()).isEqualTo(b.address());
    assertThat(get(chain).parts()).hasSize(3);
    assertThat(a.faults().forwards).hasValue(forwarded + 1);
    assertThat(List.of(gate.nextImmediate(), gate.nextImmediate(), gate.nextImmediate()))
        .containsExactly(0, 1, 2);
  }

  @Test
  void closedInboxIsStaleAndItsArrivalsStayReadable() {
    Box box = Box.on(b, SMALL.withSlots(1));
    RdmaRegion source = filled(a.rdma(), 8, 1);
    get(run(a, RdmaOp.send(source.buffer(), box.inbox)));
    var waiting = run(a, RdmaOp.awaitArrivals(box.inbox, 2));
    var blocked = run(b, RdmaOp.signal(box.inbox, 1));

    get(b.rdma().closeInbox(box.inbox));

    refusal(waiting, Reason.STALE_HANDLE);
    refusal(blocked, Reason.STALE_HANDLE);
    refusal(run(c, RdmaOp.signal(box.inbox, 1)), Reason.STALE_HANDLE);
    refusal(run(b, RdmaOp.signal(box.inbox, 1)), Reason.STALE_HANDLE);
    assertThat(Results.resultOf(run(a, RdmaOp.signal(box.inbox, 1))))
        .isInstanceOf(RdmaResult.Failed.class);
    refusal(run(a, RdmaOp.signal(box.inbox, 1)), Reason.STALE_HANDLE);
    RdmaArrival arrival = box.next();
    Bytes.assertSame(bytesOf(arrival), source.segment());
    RdmaBuffer slot = arrival.buffer();
    arrival.release();
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                Results.resultOf(b.rdma().get(slot, source.buffer())) instanceof RdmaResult.Failed);
    get(b.rdma().closeInbox(box.inbox));
  }

  @Test
  void sendCompletesThoughItsReceiverStopsOnIt() {
    for (int round = 0; round < (transport.equals("verbs") ? 3 : 50); round++) {
      ActorRef<RdmaArrival> receiver =
          b.kit().spawn(Behaviors.receiveMessage(_ -> Behaviors.stopped()));
      RdmaInbox inbox = get(b.rdma().openInbox(SMALL, receiver));
      var closed = b.rdma().whenInboxClosed(inbox);

      get(run(a, RdmaOp.signal(inbox, 1)));

      get(closed);
    }
  }

  @Test
  void errorOfAnInboxReachesItsUser() {
    Box box = Box.on(b, SMALL.withSlots(0));
    var waiting = run(b, RdmaOp.awaitArrivals(box.inbox, 5));
    try (Arena arena = Arena.ofShared()) {
      get(b.rdma().postReceive(box.inbox, get(b.rdma().register(arena.allocate(100))).buffer()));
    }

    refusal(run(a, RdmaOp.signal(box.inbox, 1)), Reason.INVALID);

    assertThat(
            Results.failure(b.rdma().whenInboxClosed(box.inbox), Reason.TRANSPORT_ERROR).message())
        .contains("segment was closed");
    refusal(waiting, Reason.TRANSPORT_ERROR);
    Results.failure(b.rdma().whenInboxClosed(box.inbox), Reason.TRANSPORT_ERROR);
    refusal(run(c, RdmaOp.signal(box.inbox, 1)), Reason.STALE_HANDLE);
  }
}
