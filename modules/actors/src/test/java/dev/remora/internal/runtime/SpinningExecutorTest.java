package dev.remora.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpinningExecutorTest {
  private final List<Thread> threads = new ArrayList<>();
  private SpinningExecutor executor;

  private void start(int count, long spinMicros) {
    ThreadFactory factory =
        task -> {
          threads.add(new Thread(task));
          return threads.getLast();
        };
    executor = SpinningExecutor.start(count, Duration.ofNanos(spinMicros * 1000), factory);
  }

  @AfterEach
  void stop() throws InterruptedException {
    executor.shutdown();
    assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1,0", "1,5", "3,0", "3,5"})
  void noTaskIsLostWhileThreadsFallAsleep(int count, long spinMicros) throws InterruptedException {
    start(count, spinMicros);
    Semaphore ran = new Semaphore(0);
    for (int i = 0; i < 5000; i++) {
      executor.execute(ran::release);
      assertThat(ran.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
    }
    await().until(() -> threads.stream().allMatch(it -> it.getState() == Thread.State.WAITING));
  }

  @Test
  void taskThatBlocksDoesNotHoldUpTheNext() throws InterruptedException {
    start(2, 50);
    for (int i = 0; i < 500; i++) {
      Semaphore second = new Semaphore(0);
      CountDownLatch first = new CountDownLatch(1);
      executor.execute(
          () -> {
            second.acquireUninterruptibly();
            first.countDown();
          });
      executor.execute(second::release);
      assertThat(first.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }
}
