package dev.remora.internal.benchmarks.baseline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class UcxTest {
  /** What ucx_perftest 1.22 prints with -f -v. */
  private static final List<String> REPORT =
      List.of(
          "iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr",
          "2000,11.842,446.180,2399.359,0.02,0.00,2241,417");

  @Test
  void takesTheOverallRateAndHalvesThatOfThePingPong() {
    assertThat(Ucx.rateIn("ucp_get", REPORT)).isEqualTo(417);
    assertThat(Ucx.rateIn("ucp_put_lat", REPORT)).isEqualTo(208.5);
  }

  @Test
  void refusesOutputWithoutAFigure() {
    assertThatThrownBy(
            () -> Ucx.rateIn("ucp_get", List.of(REPORT.getFirst(), "UCX ERROR no memory")))
        .hasMessageContaining("no memory");
  }
}
