package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Drives transfers from one device to another as the actors do, reconnecting when it must. */
public final class TestConnection implements AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(5);

  private final Device initiator;
  private final Device target;
  private final TransferQueue queue = new TransferQueue(TimeUnit.MILLISECONDS.toNanos(250), false);
  private final Semaphore wakeUps = new Semaphore(0);
  private PassiveEnd passive;

  public TestConnection(Device initiator, Device target) {
    this.initiator = initiator;
    this.target = target;
    connect();
  }

  public TransferQueue queue() {
    return queue;
  }

  public PassiveEnd passive() {
    return passive;
  }

  /** Queues a transfer; {@link #finish()} runs it. */
  public RecordedTransfer add(
      Direction direction, Grant local, long at, GrantRef remote, long remoteAt, long length) {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    var transfer = new RecordedTransfer(direction, local, at, remote, remoteAt, length, deadline);
    queue.add(transfer);
    return transfer;
  }

  /** Moves all of the local grant, to or from the start of the remote one. */
  public RecordedTransfer run(Direction direction, Grant local, GrantRef remote) {
    RecordedTransfer transfer = add(direction, local, 0, remote, 0, local.memory().byteSize());
    finish();
    return transfer;
  }

  /** Runs until every transfer has a result. It never spins, so a lost wake-up fails the test. */
  public void finish() {
    while (queue.size() > 0) {
      if (queue.link() == null) {
        connect();
      }
      if (queue.pump(System.nanoTime()) == 0) {
        queue.link().arm(wakeUps::release);
        if (queue.pump(System.nanoTime()) == 0) {
          awaitWakeUp();
        }
      }
    }
  }

  private void awaitWakeUp() {
    try {
      assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by the link").isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void connect() {
    if (passive != null) {
      TestNode.release(passive);
    }
    PendingLink pending = initiator.dial();
    passive = target.accept(pending.offer());
    queue.attach(pending.connect(passive.answer()).toCompletableFuture().join());
  }

  @Override
  public void close() {
    queue.failAll(Fault.SHUT_DOWN, "the test is over");
    TestNode.release(passive);
  }
}
