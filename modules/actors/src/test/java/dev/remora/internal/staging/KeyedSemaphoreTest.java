package dev.remora.internal.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.simulation.ManualClock;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.junit.jupiter.api.Test;

class KeyedSemaphoreTest {
  private final ManualClock clock = new ManualClock();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final KeyedSemaphore semaphore = new KeyedSemaphore(1, 2, tasks::add, clock);

  private CompletableFuture<Done> acquire(long key) {
    return semaphore.acquire(key, clock.nanoTime() + Duration.ofHours(1).toNanos());
  }

  private void release(long key) {
    semaphore.release(key);
    runTasks();
  }

  private void runTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  @Test
  void callersEnterInTheirOrderAndOtherKeysDoNotWait() {
    assertThat(acquire(1)).isCompleted();
    var second = acquire(1);
    var third = acquire(1);
    assertThat(acquire(2)).isCompleted();
    assertThat(second).isNotDone();
    release(1);
    assertThat(second).isCompleted();
    assertThat(third).isNotDone();
    release(1);
    assertThat(semaphore.isInUse(1)).isTrue();
    release(1);
    assertThat(semaphore.isInUse(1)).isFalse();
  }

  @Test
  void fullLineRefuses() {
    assertThat(List.of(acquire(1), acquire(1), acquire(1)))
        .noneMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(TransportException.from(acquire(1).exceptionNow()).fault())
        .isEqualTo(Fault.OVERLOADED);
  }

  @Test
  void callerPastItsDeadlineLeavesTheLine() {
    assertThat(acquire(1)).isCompleted();
    var late = semaphore.acquire(1, clock.nanoTime() + 10);
    var next = acquire(1);
    clock.advance(Duration.ofNanos(9), () -> {});
    assertThat(late).isNotDone();
    clock.advance(Duration.ofNanos(1), () -> {});
    runTasks();
    assertThat(TransportException.from(late.exceptionNow()).fault()).isEqualTo(Fault.TIMEOUT);
    release(1);
    assertThat(next).isCompleted();
  }
}
