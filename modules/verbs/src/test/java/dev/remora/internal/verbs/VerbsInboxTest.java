package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.LocalSends;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract, and what is peculiar to receives that a NIC holds. */
@Tag("verbs")
class VerbsInboxTest extends InboxContract {
  /** Under this setting, any other link would fail at the first pause. */
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().rnrRetry(0).open();
  }

  @Test
  void localSenderGetsEachReceiveThatTheNicHolds() {
    inbox.post(20);
    sender.run(signal(0)).assertCompleted();
    try (var local = localSender()) {
      for (int i = 1; i < 20; i++) {
        local.run(signal(i)).assertCompleted();
      }
    }
    Set<Receive> used = new HashSet<>();
    for (int i = 0; i < 20; i++) {
      assertThat(used.add(inbox.next().receive())).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void senderThatAlwaysWaitsDoesNotStarveTheOtherKind(boolean localIsGreedy) {
    int count = 10;
    inbox.post(1);
    try (var local = localSender()) {
      TestConnection greedy = localIsGreedy ? local : sender;
      TestConnection modest = localIsGreedy ? sender : local;
      IntStream.range(0, 10_000).forEach(_ -> greedy.add(signal(-1)));
      IntStream.range(0, count).forEach(i -> modest.add(signal(i)));
      int[] arrived = {0, 0};
      Cable.soon()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                TestInbox.Arrival arrival = inbox.arrivals.poll();
                // Both wait before the receive comes back, and neither ever runs out of messages.
                greedy.queue().pump(System.nanoTime());
                modest.queue().pump(System.nanoTime());
                if (arrival != null) {
                  arrived[arrival.immediate().orElseThrow() < 0 ? 0 : 1]++;
                  inbox.post(arrival.receive());
                }
                return arrived[1] == count;
              });
      assertThat(arrived[0]).as("arrivals from the greedy sender").isBetween(1, 10 * count);
    }
  }

  @Test
  void oversizeSendIsRefusedInItsPlaceAndLeavesTheLinkAlone() {
    Link link = sender.queue().link();
    int size = inbox.receives.maxBytes() + 1;
    RecordedTransfer first = sender.add(signal(1));
    RecordedTransfer oversize = sender.add(Order.send(near.allocate(size), 0, size));
    RecordedTransfer last = sender.add(signal(2));
    sender.queue().pump(System.nanoTime());
    assertThat(oversize.hasResult()).isFalse();

    inbox.post(2);
    sender.finish();

    first.assertCompleted();
    assertThat(oversize.assertFailed(Fault.INVALID).touched()).isFalse();
    last.assertCompleted();
    assertThat(sender.queue().link()).isSameAs(link);
  }

  @Test
  void endThatIsReleasedInMidMessageLosesNoReceive() {
    Grant source = near.allocate(Order.MAX_SEND_BYTES);
    source.memory().fill((byte) 1);
    try (var large = new TestInbox(far, Order.MAX_SEND_BYTES)) {
      MemorySegment receive = large.post(1).memory();
      TestConnection cut = large.connect(near.device());
      TestConnection other = large.connect(near.device());
      cut.add(Order.send(source, 0, Order.MAX_SEND_BYTES));
      var sending = CompletableFuture.runAsync(() -> cut.queue().pump(System.nanoTime()));
      Cable.soon()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> receive.get(ValueLayout.JAVA_BYTE, 0) == 1);

      large.release(cut.passive());

      sending.join();
      // On a fast device the message is there first.
      TestInbox.Arrival whole = large.arrivals.poll();
      if (whole != null) {
        Bytes.assertSame(whole.bytes(), source.memory());
        large.post(whole.receive());
      }
      other.run(signal(1)).assertCompleted();
      assertThat(large.next().immediate()).hasValue(1);
    }
  }

  @Test
  void closedBufferFailsTheInbox() {
    try (Arena arena = Arena.ofShared()) {
      inbox.post(new Receive(far.grant(arena.allocate(inbox.receives.maxBytes())), 0, false));
    }
    sender.run(signal(1));
    Cable.soon().until(() -> inbox.failures.contains(ReceiveQueue.CLOSED_MEMORY));
    assertThat(inbox.arrivals).isEmpty();
  }

  @Test
  void sendOutwaitsManyAckTimeouts() {
    try (TestNode hasty = new TestSettings().ackTimeout(11).rnrRetry(0).node();
        var full = new TestInbox(far, 8)) {
      TestConnection waiting = full.connect(hasty.device());
      RecordedTransfer send = waiting.add(signal(1));
      Cable.soon()
          .during(Duration.ofSeconds(1))
          .until(() -> waiting.queue().pump(System.nanoTime()) == 0 && !send.hasResult());

      full.post(1);
      waiting.finish();

      send.assertCompleted();
    }
  }

  private TestConnection localSender() {
    return new TestConnection(new LocalSends(inbox.receives, inbox.arrivalsOf(9)));
  }
}
