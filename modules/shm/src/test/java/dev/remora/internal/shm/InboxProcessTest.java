package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sends between this JVM and another. Nothing here polls, so a lost wake-up fails a test. */
@Tag("slow")
class InboxProcessTest extends ShmFixture {
  private static final int SIZE = 4 * Ring.CAPACITY;

  @Test
  void senderFrozenInMidMessageDelaysNoReleaseAndDeliversNothingLater() throws IOException {
    try (var child = new ChildNode();
        var inbox = new TestInbox(far, SIZE)) {
      Grant memory = inbox.post(1);
      PassiveEnd end = child.connectTo(inbox);
      child.ask("startSend", SIZE);
      assertThat(child.ask("finish")).isEqualTo("done");
      TestInbox.Arrival whole = inbox.next();
      Bytes.assertSame(whole.bytes(), Bytes.fill(near.register(SIZE).memory(), ChildNode.SEED));
      memory.memory().fill((byte) 0);

      stallInMidMessage(child, inbox, whole.receive());
      child.freeze();
      assertThat(inbox.call(end::tryRelease)).isTrue();
      memory.memory().fill((byte) 0);
      TestConnection successor = inbox.connect(near.device());
      child.resume();

      assertThat(child.ask("finish")).contains("closed the connection");
      successor.run(Order.send(Grant.NONE, 0, 0)).assertCompleted();
      assertThat(inbox.next().bytes().byteSize()).isZero();
      Bytes.assertZero(memory.memory());
    }
  }

  @Test
  void senderKilledInMidMessageGivesUpItsReceiveWithoutARelease() throws IOException {
    try (var child = new ChildNode();
        var inbox = new TestInbox(far, SIZE)) {
      PassiveEnd end = child.connectTo(inbox);
      stallInMidMessage(child, inbox, new Receive(far.allocate(SIZE), 0, true));
      TestConnection other = inbox.connect(near.device());
      RecordedTransfer send = other.add(Order.send(Grant.NONE, 0, 0));
      other.queue().pump(System.nanoTime());
      await().pollInterval(Duration.ofMillis(1)).until(inbox.receives::isShort);

      child.kill();
      other.finish();

      send.assertCompleted();
      assertThat(inbox.next().bytes().byteSize()).isZero();
      assertThat(inbox.call(end::state)).isEqualTo("ERR");
      assertThat(inbox.call(end::tryRelease)).isTrue();
    }
  }

  @Test
  void sleepingSenderIsWokenByItsOwnerAndByItsDeath() throws Exception {
    var queue = new TransferQueue(0, false, null);
    try (var child = new ChildNode()) {
      queue.attach(child.inboxLinkFrom(near.device(), SIZE));
      Grant source = near.allocate(SIZE);
      Bytes.fill(source.memory(), ChildNode.SEED);
      long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
      var first = new RecordedTransfer(Order.send(source, 0, SIZE), deadline);
      var second = new RecordedTransfer(Order.send(source, 0, 8), deadline);
      queue.add(first);
      queue.add(second);
      var wakeUps = new Semaphore(0);

      child.tell("receive");
      while (!first.hasResult()) {
        if (fallsAsleep(queue, wakeUps)) {
          wakeUps.acquire();
        }
      }
      first.assertCompleted();
      assertThat(child.reply()).isEqualTo(SIZE + " true");

      child.freeze();
      await()
          .pollInSameThread()
          .until(() -> fallsAsleep(queue, wakeUps) && wakeUps.drainPermits() == 0);
      child.kill();
      wakeUps.acquire();
      queue.pump(System.nanoTime());

      assertThat(queue.lossDetail()).contains("has exited");
      assertThat(second.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    } finally {
      queue.failAll(Fault.SHUT_DOWN, "the test is over");
    }
  }

  private static boolean fallsAsleep(TransferQueue queue, Semaphore wakeUps) {
    queue.link().arm(wakeUps::release);
    return queue.pump(System.nanoTime()) == 0;
  }

  /** The child fills the ring and stops there. The inbox then copies that into the receive. */
  private static void stallInMidMessage(ChildNode child, TestInbox inbox, Receive receive)
      throws IOException {
    child.ask("startSend", SIZE);
    inbox.post(receive);
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> receive.grant().memory().get(JAVA_LONG, 0) != 0);
  }
}
