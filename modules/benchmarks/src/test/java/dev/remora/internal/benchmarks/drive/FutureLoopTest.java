package dev.remora.internal.benchmarks.drive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FutureLoopTest {
  private long made;
  private long joined;
  private long mostInFlight;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 128})
  void keepsTheWindowFullAndJoinsEachFutureOnceInOrder(int window) {
    var loop = new FutureLoop(Counted::new, window);

    long operations =
        loop.run(Duration.ofMillis(5)).operations() + loop.run(Duration.ZERO).operations();

    assertThat(operations).isEqualTo(made).isEqualTo(joined);
    assertThat(mostInFlight).isEqualTo(window);
  }

  @Test
  void timesOnlyASampleOfFuturesThatAreAlreadyComplete() {
    var done = CompletableFuture.completedFuture(null);
    var loop = new FutureLoop(() -> done, 1);
    Round first = loop.run(Duration.ofMillis(200));
    Round second = loop.run(Duration.ofMillis(20));

    assertThat(first.latencies().getTotalCount()).isEqualTo(first.operations());
    assertThat(second.latencies().getTotalCount()).isLessThanOrEqualTo(second.operations() / 3);
  }

  @Test
  void aFailedFutureEndsTheRound() {
    var failure = new IllegalStateException();
    var loop = new FutureLoop(() -> CompletableFuture.failedFuture(failure), 4);

    assertThatThrownBy(() -> loop.run(Duration.ofMinutes(1))).cause().isSameAs(failure);
  }

  private final class Counted extends CompletableFuture<Long> {
    private final long number = made++;

    Counted() {
      mostInFlight = Math.max(mostInFlight, made - joined);
    }

    @Override
    public Long join() {
      assertThat(number).isEqualTo(joined++);
      return number;
    }
  }
}
