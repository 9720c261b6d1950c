package dev.remora.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplerTest {
  private static long taken(Sampler sampler, long nowNanos, int operations) {
    return IntStream.range(0, operations).filter(_ -> sampler.takes(nowNanos)).count();
  }

  @Test
  void takesAllAtLowRatesAndFewAtHighOnesAnewEachSecond() {
    var sampler = new Sampler(-5);

    assertThat(taken(sampler, 0, 1000)).isEqualTo(1000);
    assertThat(taken(sampler, 900_000_000, 6100)).isEqualTo(100);
    assertThat(taken(sampler, 1_000_000_000, 1000)).isEqualTo(1000);
  }

  @Test
  void skippingChoosesTheSameOperationsWithFewClockReadings() {
    var sampler = new Sampler(0);

    assertThat(
            IntStream.range(0, 7100)
                .filter(_ -> !sampler.skips())
                .mapToObj(_ -> sampler.takes(0))
                .toList())
        .hasSize(1100)
        .containsOnly(true);
  }
}
