package dev.remora.internal.remoting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BorrowingExecutorTest {
  private final ExecutorService own =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "own"));
  private final ForkJoinPool pool =
      new ForkJoinPool(2, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);

  @AfterEach
  void stop() {
    own.shutdownNow();
    pool.shutdownNow();
  }

  @Test
  void anIdlePoolLendsItsThread() {
    var executor = new BorrowingExecutor(own, pool);
    // A loaded machine may start the pool's thread too late for some tries.
    await().until(() -> threadOf(executor) instanceof ForkJoinWorkerThread);
  }

  @Test
  void aLenderThatNeverRunsAnythingHoldsUpNoTask() {
    assertThat(threadOf(new BorrowingExecutor(own, _ -> {})).getName()).isEqualTo("own");
  }

  @Test
  void anotherKindOfExecutorIsNotBorrowedFrom() {
    assertThat(threadOf(new BorrowingExecutor(own, Runnable::run)).getName()).isEqualTo("own");
  }

  @Test
  void aTaskThatPollsForEverLeavesThePoolsLastThreadToOtherWork() {
    var executor = new BorrowingExecutor(own, pool);
    var polls = new CountDownLatch(1000);
    var stopped = new AtomicBoolean();
    executor.execute(
        new Runnable() {
          @Override
          public void run() {
            polls.countDown();
            if (!stopped.get()) {
              executor.execute(this);
            }
          }
        });
    await().until(() -> polls.getCount() == 0);
    try {
      // Each of the two ends only when both run at once.
      var both = new CountDownLatch(2);
      List<CompletableFuture<Void>> work =
          Stream.generate(
                  () ->
                      CompletableFuture.runAsync(
                          () -> {
                            both.countDown();
                            await().until(() -> both.getCount() == 0);
                          },
                          pool))
              .limit(2)
              .toList();
      assertThat(work).allSatisfy(it -> assertThat(it).succeedsWithin(Duration.ofSeconds(30)));
    } finally {
      stopped.set(true);
    }
  }

  @Test
  void everyTaskRunsOnceWhileTheLenderComesAndGoes() {
    var turns = new AtomicInteger();
    var executor =
        new BorrowingExecutor(
            own,
            task -> {
              if (turns.incrementAndGet() % 50 != 0) {
                pool.execute(task);
              }
            });
    var runs = new AtomicInteger();
    IntStream.range(0, 20_000)
        .parallel()
        .forEach(_ -> executor.execute(() -> executor.execute(runs::incrementAndGet)));
    await().until(() -> runs.get() >= 20_000);
    assertThat(runs).hasValue(20_000);
  }

  private static Thread threadOf(Executor executor) {
    return CompletableFuture.supplyAsync(Thread::currentThread, executor)
        .orTimeout(30, TimeUnit.SECONDS)
        .join();
  }
}
