package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an inbox must do in addition where a CPU fills its receives. */
public abstract class CopyingInboxContract extends InboxContract {
  @Test
  protected void refusedSendsHarmNoConnectionAndAreReportedInTheirTurn() {
    Link link = sender.queue().link();
    Block block = Block.allocatePrivate(8);
    Grant closed = near.grant(block.segment());
    TestNode.release(block);
    Grant source = near.allocate(Order.MAX_SEND_BYTES + 1);
    RecordedTransfer first = sender.add(signal(1));
    List<RecordedTransfer> refused =
        List.of(
            sender.add(Order.send(closed, 0, 8)),
            sender.add(Order.send(source, 0, inbox.receives.maxBytes() + 1)),
            sender.add(Order.send(source, 0, Order.MAX_SEND_BYTES + 1)));
    RecordedTransfer last = sender.add(signal(2));
    awaitStall();
    assertThat(refused).noneMatch(RecordedTransfer::hasResult);

    inbox.post(2);
    sender.finish();

    first.assertCompleted();
    assertThat(refused).noneMatch(send -> send.assertFailed(Fault.INVALID).touched());
    last.assertCompleted();
    assertThat(inbox.next().immediate()).hasValue(1);
    assertThat(inbox.next().immediate()).hasValue(2);
    assertThat(sender.queue().link()).isSameAs(link);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 8, 9000})
  protected void receiveInAClosedSegmentFailsTheInbox(int length) throws InterruptedException {
    Block block = Block.allocatePrivate(inbox.receives.maxBytes());
    inbox.post(new Receive(far.grant(block.segment()), 0, false));
    TestNode.release(block);

    assertThat(sender.run(Order.send(near.allocate(length), 0, length)).failure()).isNotNull();

    assertThat(inbox.failures.poll(1, TimeUnit.MINUTES)).isEqualTo(ReceiveQueue.CLOSED_MEMORY);
    assertThat(inbox.arrivals).isEmpty();
  }

  @Test
  protected void releaseOfAStalledEndTellsItsSenderAndLeavesTheLine() {
    RecordedTransfer send = sender.add(signal(1));
    awaitStall();
    var wakeUps = new Semaphore(0);
    sender.queue().link().arm(wakeUps::release);
    assertThat(sender.queue().pump(System.nanoTime())).isZero();

    inbox.release(sender.passive());

    await().until(wakeUps::tryAcquire);
    sender.finish();
    send.assertFailed(Fault.TRANSPORT_ERROR);
    assertThat(inbox.receives.isShort()).isFalse();
    inbox.post(1);
    sender.run(signal(2)).assertCompleted();
    assertThat(inbox.next().immediate()).hasValue(2);
  }

  @Test
  protected void inletOutlivesItsDeviceAndLosesNoReceive() {
    RecordedTransfer send = sender.add(signal(1));
    awaitStall();

    far.device().close();

    sender.finish();
    send.assertFailed(Fault.TRANSPORT_ERROR);
    inbox.release(sender.passive());
    assertThat(inbox.receives.isShort()).isFalse();
  }

  private void awaitStall() {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> sender.queue().pump(System.nanoTime()) == 0 && inbox.receives.isShort());
  }
}
