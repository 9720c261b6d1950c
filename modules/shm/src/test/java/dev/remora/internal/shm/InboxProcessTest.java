package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedMessage;
import dev.remora.internal.transport.TestChannel;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.message.Outbox;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Messages between this JVM and another. Neither polls, so a lost wake-up fails a test. */
@Tag("slow")
class InboxProcessTest extends ShmFixture {
  /** Four times what a ring holds. */
  private static final int SIZE = 1 << 20;

  private final TestInbox inbox = new TestInbox(SIZE);
  private final Sleeper sleeper = new Sleeper();
  private Channel channel;
  private Intake intake;

  @AfterEach
  void closeChannel() {
    if (channel != null) {
      channel.close();
    }
  }

  @Test
  void senderFrozenInMidMessageDelaysNoCloseAndDeliversNothingLater() throws IOException {
    try (var child = new ChildNode()) {
      receiveFrom(child);
      inbox.post(1);
      child.tell("send", SIZE);
      sleeper.runUntil(channel, intake::pump, () -> !inbox.arrivals.isEmpty());
      intake.pump();
      assertThat(child.reply()).isEqualTo("done");
      TestInbox.Arrival whole = inbox.next();
      Bytes.assertSame(whole.bytes(), Bytes.fill(near.register(SIZE).memory(), ChildNode.SEED));
      MemorySegment memory = freezeInMidMessage(child, whole.receive());

      intake.close();
      channel.close();
      memory.fill((byte) 0);
      child.resume();

      assertThat(child.reply()).contains("closed the connection");
      assertReceiveServesAnotherSender();
      Bytes.assertZero(memory);
    }
  }

  @Test
  void senderKilledInMidMessageWakesTheReceiverAndCostsNoReceive() throws IOException {
    try (var child = new ChildNode()) {
      receiveFrom(child);
      freezeInMidMessage(child, new Receive(far.allocate(SIZE), 0, true));

      child.kill();

      sleeper.runUntil(channel, intake::pump, () -> intake.failure() != null);
      assertThat(intake.failure()).contains("has exited");
      intake.close();
      assertReceiveServesAnotherSender();
    }
  }

  @Test
  void sleepingSenderIsWokenByItsReceiverAndByItsDeath() throws IOException {
    var outbox = new Outbox(0, 0);
    try (var child = new ChildNode()) {
      channel = child.channelFrom(near.device(), SIZE);
      outbox.attach(channel);
      Grant source = near.allocate(SIZE);
      Bytes.fill(source.memory(), ChildNode.SEED);
      RecordedMessage first = ChildMain.message(source);
      outbox.add(first);

      child.tell("receive");
      sleeper.runUntil(channel, () -> outbox.pump(System.nanoTime()), first::hasResult);
      first.assertCompleted();
      assertThat(child.reply()).isEqualTo(SIZE + " true");

      child.freeze();
      RecordedMessage second = ChildMain.message(source);
      outbox.add(second);
      outbox.pump(System.nanoTime());
      assertThat(outbox.failure()).isNull();
      var death = new Sleeper();
      channel.arm(death::wake);
      child.kill();
      death.awaitWakeUp();

      death.runUntil(channel, () -> outbox.pump(System.nanoTime()), () -> outbox.failure() != null);
      assertThat(outbox.failure()).contains("has exited");
      outbox.failAll(Fault.UNREACHABLE, "no peer");
      assertThat(second.failure()).isNotNull();
    }
  }

  private void receiveFrom(ChildNode child) throws IOException {
    channel = child.channelTo(far.device());
    intake = new Intake(channel, _ -> inbox.destinationFor(0), sleeper::wake);
  }

  /** Returns the receive's memory, which holds the start of a message. */
  private MemorySegment freezeInMidMessage(ChildNode child, Receive receive) {
    MemorySegment memory = receive.grant().memory().fill((byte) 0);
    inbox.post(receive);
    child.tell("send", SIZE);
    sleeper.runUntil(channel, intake::pump, () -> memory.get(JAVA_LONG, 0) != 0);
    child.freeze();
    return memory;
  }

  private void assertReceiveServesAnotherSender() {
    try (var other = new TestChannel(near.device(), far.device(), 1)) {
      other.signal(inbox, 5);
      other.finish();
    }
    assertThat(inbox.next().immediate()).hasValue(5);
  }
}
