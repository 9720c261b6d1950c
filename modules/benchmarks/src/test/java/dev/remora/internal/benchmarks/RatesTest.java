package dev.remora.internal.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RatesTest {
  @Test
  void medianIsTheMiddleRoundOrTheMeanOfTwo() {
    assertThat(new Rates(List.of(7.0)).median()).isEqualTo(7);
    assertThat(new Rates(List.of(90.0, 1.0, 4.0)).median()).isEqualTo(4);
    assertThat(new Rates(List.of(90.0, 1.0, 4.0, 6.0)).median()).isEqualTo(5);
  }

  @Test
  void spreadIsTheRangeOverTheMedian() {
    assertThat(new Rates(List.of(110.0, 85.0, 100.0)).spread()).isEqualTo(0.25);
  }
}
