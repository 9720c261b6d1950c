package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.lang.foreign.Arena;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that a NIC may put into their completion. {@link ProvidersTest} runs it. */
class SmallMessageCases {
  @ParameterizedTest
  @ValueSource(strings = {"mlx5_0", "hns_0"})
  void eachLengthArrivesAndNothingPastIt(String device) {
    try (TestNode node = new TestSettings().device(device).node()) {
      assertEachLengthArrives(node, 8);
      assertEachLengthArrives(node, 70);
    }
  }

  static void assertEachLengthArrives(TestNode node, int maxBytes) {
    try (var inbox = new TestInbox(node, maxBytes)) {
      TestConnection sender = inbox.connect(node.device());
      Grant source = node.allocate(maxBytes);
      Bytes.fill(source.memory(), 1);
      Grant slots = inbox.post(maxBytes + 1);
      for (int length = 0; length <= maxBytes; length++) {
        sender.add(Order.send(source, 0, length));
      }
      sender.finish();

      for (int length = 0; length <= maxBytes; length++) {
        TestInbox.Arrival arrival = inbox.next();
        Bytes.assertSame(arrival.bytes(), source.memory().asSlice(0, length));
        Bytes.assertZero(
            slots.memory().asSlice(arrival.receive().offset() + length, maxBytes - length));
      }
    }
  }

  @Test
  void completedSendIsInItsReceiveBeforeMlx5IsPolled() {
    try (TestNode node = new TestSettings().device("mlx5_0").node();
        var inbox = new TestInbox(node, 8)) {
      Grant source = node.allocate(8);
      Bytes.fill(source.memory(), 1);
      Grant slot = inbox.post(1);
      TestConnection sender = inbox.connect(node.device());

      // The inbox's owner does not poll while it runs this.
      inbox.call(
          () -> {
            sender.run(Order.send(source, 0, 8)).assertCompleted();
            Bytes.assertSame(slot.memory(), source.memory());
            return true;
          });
    }
  }

  @Test
  void hnsCopiesNothingIntoASegmentThatHasBeenClosed() throws InterruptedException {
    try (TestNode node = new TestSettings().device("hns_0").node();
        var inbox = new TestInbox(node, 8)) {
      try (Arena arena = Arena.ofShared()) {
        inbox.post(new Receive(node.grant(arena.allocate(8)), 0, false));
      }

      inbox.connect(node.device()).run(Order.send(node.allocate(8), 0, 8));

      assertThat(inbox.failures.poll(1, TimeUnit.MINUTES)).isEqualTo(ReceiveQueue.CLOSED_MEMORY);
    }
  }
}
