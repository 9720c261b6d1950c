package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An inbox that loses one of two senders. {@link ProvidersTest} runs it. */
class FlushedReceiveCases {
  private static final int BYTES = 10_000;

  @ParameterizedTest
  @ValueSource(strings = {"mlx5_0", "bnxt_re0"})
  void receiveOfAMessageThatWasCutShortComesBack(String device) {
    try (TestNode node = new TestSettings().device(device).node();
        var inbox = new TestInbox(node, BYTES)) {
      inbox.post(1);
      TestConnection leaving = inbox.connect(node.device());
      TestConnection staying = inbox.connect(node.device());
      var told = new CompletableFuture<String>();
      inbox.call(
          () -> {
            staying.passive().onBreak(told::complete);
            return true;
          });
      try (var _ = StandInFabric.stall(BYTES)) {
        leaving.add(Order.send(node.allocate(BYTES), 0, BYTES));
        leaving.queue().pump(System.nanoTime());
        inbox.release(leaving.passive());
      }

      ReceiveQueue.Claim rival = inbox.receives.claim(() -> {});
      await().atMost(Duration.ofSeconds(20)).until(rival::take, Objects::nonNull).grant().release();

      boolean dropped = inbox.call(() -> staying.passive().state().equals("ERR"));
      assertThat(dropped).isEqualTo(device.equals("bnxt_re0")).isEqualTo(told.isDone());
    }
  }

  /** Making a queue pair takes system calls, for which a polling thread must not wait. */
  @Test
  void takingAReceiveBackFromTheNicMakesNoQueuePair() {
    try (TestNode node = new TestSettings().device("mlx5_0").node();
        var inbox = new TestInbox(node, 8)) {
      inbox.post(2);
      inbox.connect(node.device());
      long before = StandInFabric.queuePairsMade();

      ReceiveQueue.Claim rival = inbox.receives.claim(() -> {});
      await().atMost(Duration.ofSeconds(20)).until(rival::take, Objects::nonNull).grant().release();

      assertThat(StandInFabric.queuePairsMade()).isEqualTo(before);
    }
  }

  @Test
  void senderThatLeavesBetweenMessagesDisturbsNoOther() {
    try (TestNode node = new TestSettings().device("bnxt_re0").node()) {
      assertDepartureDisturbsNoOther(node);
    }
  }

  static void assertDepartureDisturbsNoOther(TestNode node) {
    try (var inbox = new TestInbox(node, 8)) {
      inbox.post(5);
      TestConnection leaving = inbox.connect(node.device());
      TestConnection staying = inbox.connect(node.device());
      Link link = staying.queue().link();

      inbox.release(leaving.passive());

      Grant source = node.allocate(8);
      List<Long> offsets = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        staying.run(Order.send(source, 0, 8)).assertCompleted();
        offsets.add(inbox.next().receive().offset());
      }
      assertThat(offsets).containsExactlyInAnyOrder(0L, 8L, 16L, 24L, 32L);
      assertThat(staying.queue().link()).isSameAs(link);
    }
  }
}
