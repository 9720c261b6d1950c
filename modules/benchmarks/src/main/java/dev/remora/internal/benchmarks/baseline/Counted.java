package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.drive.Round;
import java.time.Duration;

/** A baseline that runs a given number of operations, which it learns from its last round. */
abstract class Counted implements Baseline {
  private static final int MOST_GROWTH = 100;

  private double perSecond;

  /** Returns the operations a second. */
  abstract double rateOf(long operations);

  long fewestOperations() {
    return 1;
  }

  @Override
  public final Round run(Duration time) {
    double seconds = time.toNanos() / 1e9;
    if (perSecond == 0) {
      // The first operation is the slowest by far, so the count goes up in steps.
      for (long count = fewestOperations();
          perSecond == 0 || count < perSecond * seconds / 10;
          count *= MOST_GROWTH) {
        perSecond = rateOf(count);
      }
    }
    long operations = Math.max(fewestOperations(), (long) (perSecond * seconds));
    perSecond = rateOf(operations);
    return Round.atRate(operations, perSecond);
  }
}
