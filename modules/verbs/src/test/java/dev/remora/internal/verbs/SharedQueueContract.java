package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Many links of one poller, which is the test's thread. */
abstract class SharedQueueContract {
  private static final int POLLER = 0;
  static final int DEPTH = 16;

  private final List<TransferQueue> queues = new ArrayList<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private TestNode node;
  private Grant source;

  protected abstract TestSettings settings();

  @BeforeEach
  void open() {
    node = settings().sendQueueDepth(DEPTH).node();
    source = node.allocate(8);
    Bytes.fill(source.memory(), 1);
  }

  @AfterEach
  void close() {
    queues.forEach(queue -> queue.failAll(Fault.SHUT_DOWN, "the test is over"));
    if (node != null) {
      node.close();
    }
  }

  @Test
  void brokenLinksDoNotDisturbTheirNeighbours() {
    Grant dead = node.allocate(8);
    node.revoke(dead);
    List<RecordedTransfer> good = new ArrayList<>();
    List<RecordedTransfer> bad = new ArrayList<>();
    Grant target = node.allocate(8);
    for (int i = 0; i < 20; i++) {
      TransferQueue queue = connect();
      for (int request = 0; request < DEPTH; request++) {
        (i % 2 == 0 ? good : bad).add(put(queue, i % 2 == 0 ? target : dead));
      }
    }

    finish();

    good.forEach(RecordedTransfer::assertCompleted);
    for (int i = 0; i < bad.size(); i++) {
      // The requests behind the refused one did not run, and wait for a link that never comes.
      assertThat(
              bad.get(i)
                  .assertFailed(i % DEPTH == 0 ? Fault.STALE_HANDLE : Fault.UNREACHABLE)
                  .touched())
          .isFalse();
    }
    Bytes.assertSame(target.memory(), source.memory());
  }

  @Test
  void linksShareCompletionQueuesWhereThatIsSafe() {
    connect();
    long withOne = Census.openDescriptors();

    IntStream.range(0, 3).forEach(_ -> connect());

    assertThat(Census.openDescriptors()).isEqualTo(withOne);
  }

  @Test
  void idleLinkIsNotWokenByItsNeighboursButByItsOwnFirstRequest() {
    TransferQueue idle = connect();
    var woken = new Semaphore(0);
    idle.link().arm(woken::release);
    Grant target = node.allocate(8);

    RecordedTransfer neighbours = put(connect(), target);
    finish();
    neighbours.assertCompleted();
    assertThat(woken.availablePermits()).isZero();

    put(idle, target);
    idle.pump(System.nanoTime());
    assertThat(woken.availablePermits()).isOne();
  }

  @Test
  void linksMayCloseOnOtherThreadsWhileTheirNeighbourWorks() {
    TransferQueue staying = connect();
    Grant target = node.allocate(1 << 12);
    for (int round = 0; round < 8; round++) {
      TransferQueue leaving = connect();
      queues.remove(leaving);
      for (int i = 0; i < DEPTH; i++) {
        put(leaving, target);
      }
      leaving.pump(System.nanoTime());
      var closing = CompletableFuture.runAsync(() -> leaving.failAll(Fault.SHUT_DOWN, "closed"));

      do {
        RecordedTransfer put = put(staying, target);
        finish();
        put.assertCompleted();
      } while (!closing.isDone());

      closing.join();
      assertThat(leaving.size()).isZero();
    }
  }

  /** A closed link's flushed request stays in Soft-RoCE's queue, as nobody polls in between. */
  @Test
  void completionsOfClosedLinksAreNotTakenForThoseOfLaterOnes() {
    connect();
    Grant target = node.allocate(8);
    PendingLink pending = node.device().dial(POLLER);
    PassiveEnd silent = node.device().accept(pending.offer());
    Link doomed = pending.connect(silent.answer()).toCompletableFuture().join();
    TestNode.release(silent);
    CutWrites.of(source, target.ref(), 8, 1).forEach(doomed::post);
    doomed.progress((_, _, _) -> {});
    doomed.close((_, _, _) -> {});

    for (int i = 0; i < 2; i++) {
      TransferQueue later = connect();
      RecordedTransfer put = put(later, target);
      finish();

      put.assertCompleted();
      assertThat(later.link()).isNotNull();
    }
  }

  TransferQueue connect() {
    PendingLink pending = node.device().dial(POLLER);
    byte[] answer = node.device().accept(pending.offer()).answer();
    var queue = new TransferQueue(0, false, null);
    queue.attach(pending.connect(answer).toCompletableFuture().join());
    queues.add(queue);
    return queue;
  }

  RecordedTransfer put(TransferQueue queue, int bytes) {
    return put(queue, node.allocate(bytes), node.allocate(bytes));
  }

  private RecordedTransfer put(TransferQueue queue, Grant target) {
    return put(queue, source, target);
  }

  private static RecordedTransfer put(TransferQueue queue, Grant from, Grant to) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    var put =
        new RecordedTransfer(Verb.WRITE, from, 0, to.ref(), 0, from.memory().byteSize(), deadline);
    queue.add(put);
    return put;
  }

  /** Drives the links that have transfers. It never spins, so a lost wake-up fails the test. */
  void finish() {
    while (queues.stream().anyMatch(queue -> queue.size() > 0)) {
      int count = 0;
      for (TransferQueue queue : queues) {
        if (queue.size() > 0 && queue.link() == null) {
          queue.failAll(Fault.UNREACHABLE, queue.lossDetail());
          count++;
        } else if (queue.size() > 0) {
          queue.link().arm(wakeUps::release);
          count += queue.pump(System.nanoTime());
        }
      }
      try {
        assertThat(count > 0 || wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken").isTrue();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
