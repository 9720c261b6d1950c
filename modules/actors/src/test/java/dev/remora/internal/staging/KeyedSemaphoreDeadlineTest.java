package dev.remora.internal.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.runtime.Clock;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.Cancellable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeyedSemaphoreDeadlineTest {
  private static final long KEY = 7;
  private static final long YEAR_NANOS = Duration.ofDays(365).toNanos();

  private final SteppedClock clock = new SteppedClock();
  private final KeyedSemaphore semaphore = new KeyedSemaphore(1, 1, Runnable::run, clock);

  @BeforeEach
  void takeTheOnlyPermit() {
    assertThat(semaphore.acquire(KEY, YEAR_NANOS)).isCompleted();
  }

  @Test
  void aWaiterTimesOutOnTheNodesClockAfterAnyLengthOfTime() {
    var waiter = semaphore.acquire(KEY, YEAR_NANOS);
    while (!clock.timers.isEmpty()) {
      assertThat(waiter).isNotDone();
      clock.timers.remove().run();
    }

    assertThat(clock.now).isEqualTo(YEAR_NANOS);
    assertThat(faultOf(waiter)).isEqualTo(Fault.TIMEOUT);
    semaphore.release(KEY);
    assertThat(semaphore.isInUse(KEY)).isFalse();
  }

  @Test
  void aWaiterThatGetsItsPermitLeavesNoTimer() {
    var waiter = semaphore.acquire(KEY, YEAR_NANOS);
    assertThat(clock.timers).hasSize(1);

    semaphore.release(KEY);

    assertThat(waiter).isCompleted();
    assertThat(clock.timers).isEmpty();
  }

  @Test
  void nobodyStartsToWaitOnceTheSystemHasTerminated() {
    clock.terminated = true;

    assertThat(faultOf(semaphore.acquire(KEY, YEAR_NANOS))).isEqualTo(Fault.SHUT_DOWN);
  }

  private static Fault faultOf(CompletableFuture<?> stage) {
    return TransportException.from(stage.exceptionNow()).fault();
  }

  /** Has the limits of Pekko's scheduler. Running a timer moves the time to its end. */
  private static final class SteppedClock implements Clock {
    final Deque<Runnable> timers = new ArrayDeque<>();
    long now;
    boolean terminated;

    @Override
    public long nanoTime() {
      return now;
    }

    @Override
    public Cancellable schedule(Duration delay, Runnable action) {
      if (terminated) {
        throw new IllegalStateException("the scheduler has stopped");
      }
      assertThat(delay).isLessThan(Duration.ofDays(248));
      long end = now + delay.toNanos();
      Runnable timer =
          () -> {
            now = end;
            action.run();
          };
      timers.add(timer);
      return new Cancellable() {
        @Override
        public boolean cancel() {
          return timers.remove(timer);
        }

        @Override
        public boolean isCancelled() {
          return !timers.contains(timer);
        }
      };
    }
  }
}
