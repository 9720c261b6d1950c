package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.message.Outbox;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Pending;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Drives messages from one device to another as the actors do, reconnecting when it must. The
 * caller's thread owns the sending end, and a thread of its own the receiving end. Neither ever
 * spins, so a lost wake-up fails the test.
 */
public final class TestChannel implements AutoCloseable {
  public final Outbox outbox = new Outbox(TimeUnit.MINUTES.toNanos(1), 0);

  private final Device from;
  private final Device to;
  private final int sender;
  private final Map<Long, TestInbox> inboxes = new ConcurrentHashMap<>();
  private final ExecutorService receiver = Executors.newSingleThreadExecutor();
  private final Semaphore wakeUps = new Semaphore(0);

  /** For the receiving thread alone. */
  private Intake intake;

  /** {@code sender} marks this channel's arrivals. */
  public TestChannel(Device from, Device to, int sender) {
    this.from = from;
    this.to = to;
    this.sender = sender;
    connect();
  }

  /** Queues a message; {@link #finish()} runs it. */
  public RecordedMessage add(
      TestInbox inbox, Grant source, long offset, int length, OptionalInt immediate) {
    inboxes.put(inbox.number, inbox);
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    var message = new RecordedMessage(inbox.number, source, offset, length, immediate, deadline);
    outbox.add(message);
    return message;
  }

  public RecordedMessage signal(TestInbox inbox, int immediate) {
    return add(inbox, Grant.NONE, 0, 0, OptionalInt.of(immediate));
  }

  /** Runs until every message has a result. */
  public void finish() {
    runUntil(() -> outbox.size() == 0);
  }

  /** Runs until the condition holds, which only a result may bring about. */
  public void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (outbox.channel() == null) {
        connect();
      }
      if (isIdle()) {
        outbox.channel().arm(wakeUps::release);
        if (isIdle()) {
          awaitWakeUp();
        }
      }
      if (outbox.failure() != null) {
        cut(outbox.failure());
      }
    }
  }

  /** Closes the sending end. */
  public void cut(String why) {
    Channel channel = outbox.channel();
    outbox.detach(why);
    if (channel != null) {
      channel.close();
    }
  }

  /** Closes the receiving end. Nothing arrives afterwards. */
  public void closeReceivingEnd() {
    CompletableFuture.runAsync(this::closeIntake, receiver).join();
  }

  private boolean isIdle() {
    return outbox.pump(System.nanoTime()) == 0 && outbox.failure() == null;
  }

  private void awaitWakeUp() {
    try {
      assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by the channel").isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void connect() {
    closeReceivingEnd();
    Pending<Channel> pending;
    AcceptedChannel accepted;
    // A device has one owner, and several of these may reconnect at once.
    synchronized (TestChannel.class) {
      pending = from.dialChannel(TestNode.newPoller());
      accepted = to.acceptChannel(pending.offer(), TestNode.newPoller());
    }
    receiver.execute(
        () -> {
          intake = new Intake(accepted.channel(), this::find, this::wakeReceiver);
          receive();
        });
    outbox.attach(pending.connect(accepted.answer()).toCompletableFuture().join());
  }

  private Destination find(long number) {
    return inboxes.get(number).destinationFor(sender);
  }

  private void wakeReceiver() {
    try {
      receiver.execute(this::receive);
    } catch (RejectedExecutionException late) {
      // The test is over.
    }
  }

  private void receive() {
    if (intake == null) {
      return;
    }
    int count = intake.pump();
    if (count == 0) {
      intake.channel().arm(this::wakeReceiver);
      count = intake.pump();
    }
    if (intake.failure() != null) {
      closeIntake();
    } else if (count > 0) {
      wakeReceiver();
    }
  }

  private void closeIntake() {
    if (intake != null) {
      intake.close();
      intake.channel().close();
      intake = null;
    }
  }

  @Override
  public void close() {
    cut("the test is over");
    closeReceivingEnd();
    receiver.close();
  }
}
