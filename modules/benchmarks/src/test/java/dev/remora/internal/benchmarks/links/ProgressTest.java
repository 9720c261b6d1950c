package dev.remora.internal.benchmarks.links;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final long MS = 1_000_000;

  /** A byte a millisecond. */
  private static final double RATE = 1000;

  private final Progress progress = new Progress(0);
  private long millis;
  private long bytes;

  @Test
  void aStallThatBeginsAfterTheCutDelaysTheFullRate() {
    flow(400, 20);
    flow(300, 10);
    flow(600, 0);
    flow(1000, 10);

    assertThat(progress.longestStall(400 * MS, millis * MS)).isEqualTo(ofMillis(610));
    assertThat(progress.timeUntilRate(400 * MS, millis * MS, RATE)).contains(ofMillis(910));
  }

  @Test
  void aTrickleIsNoStallAndNoFullRate() {
    flow(400, 20);
    flow(1000, 1);

    assertThat(progress.longestStall(400 * MS, millis * MS)).isEqualTo(ofMillis(10));
    assertThat(progress.meanRate(400 * MS, millis * MS)).isEqualTo(RATE / 10);
    assertThat(progress.timeUntilRate(400 * MS, millis * MS, RATE)).isEmpty();
  }

  @Test
  void aTransferThatNeverResumesStallsUntilItsEnd() {
    flow(400, 20);
    flow(5000, 0);

    assertThat(progress.longestStall(400 * MS, millis * MS)).isEqualTo(ofSeconds(5));
    assertThat(progress.timeUntilRate(400 * MS, millis * MS, RATE)).isEmpty();
  }

  private void flow(long forMillis, long bytesInTenMillis) {
    for (long end = millis + forMillis; millis < end; ) {
      millis += 10;
      bytes += bytesInTenMillis;
      progress.add(millis * MS, bytes);
    }
  }
}
