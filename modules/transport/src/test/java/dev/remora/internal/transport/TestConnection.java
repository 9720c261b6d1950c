package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Drives transfers from one device to another as the actors do, reconnecting when it must. */
public final class TestConnection implements AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(5);

  private final Supplier<PendingLink> dial;
  private final Function<byte[], PassiveEnd> accept;
  private final Consumer<PassiveEnd> release;
  private final TransferQueue queue =
      new TransferQueue(TimeUnit.MILLISECONDS.toNanos(250), false, null);
  private final Semaphore wakeUps = new Semaphore(0);
  private PassiveEnd passive;

  public TestConnection(Device initiator, Device target) {
    this(() -> initiator.dial(TestNode.newPoller()), target::accept, TestNode::release);
  }

  /** For a link that needs no connection, and never fails. */
  public TestConnection(Link link) {
    dial = null;
    accept = null;
    release = _ -> {};
    queue.attach(link);
  }

  TestConnection(
      Supplier<PendingLink> dial,
      Function<byte[], PassiveEnd> accept,
      Consumer<PassiveEnd> release) {
    this.dial = dial;
    this.accept = accept;
    this.release = release;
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
      Verb verb, Grant local, long at, GrantRef remote, long remoteAt, long length) {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    var transfer = new RecordedTransfer(verb, local, at, remote, remoteAt, length, deadline);
    queue.add(transfer);
    return transfer;
  }

  public RecordedTransfer add(Order order) {
    return addAfter(null, order);
  }

  /** Queues a transfer that follows another, unless that is null. */
  public RecordedTransfer addAfter(RecordedTransfer leader, Order order) {
    var transfer = new RecordedTransfer(order, System.nanoTime() + PATIENCE_NANOS);
    if (leader != null) {
      transfer.follow(leader);
    }
    queue.add(transfer);
    return transfer;
  }

  public RecordedTransfer run(Order order) {
    RecordedTransfer transfer = add(order);
    finish();
    return transfer;
  }

  /** Moves all of the local grant, to or from the start of the remote one. */
  public RecordedTransfer run(Verb verb, Grant local, GrantRef remote) {
    RecordedTransfer transfer = add(verb, local, 0, remote, 0, local.memory().byteSize());
    finish();
    return transfer;
  }

  /** Runs until every transfer has a result. It never spins, so a lost wake-up fails the test. */
  public void finish() {
    runUntil(() -> queue.size() == 0);
  }

  /** Runs until the condition holds, which only a result may bring about. */
  public void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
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
      release.accept(passive);
    }
    PendingLink pending = dial.get();
    passive = accept.apply(pending.offer());
    queue.attach(pending.connect(passive.answer()).toCompletableFuture().join());
  }

  @Override
  public void close() {
    queue.failAll(Fault.SHUT_DOWN, "the test is over");
    release.accept(passive);
  }
}
