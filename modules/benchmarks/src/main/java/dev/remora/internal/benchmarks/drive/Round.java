package dev.remora.internal.benchmarks.drive;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A timed stretch of work.
 *
 * @param latencies of each message, in nanoseconds; null if they are not known
 */
public record Round(long operations, long nanos, @Nullable Histogram latencies) {
  /** For a program that tells only its rate. */
  public static Round atRate(long operations, double perSecond) {
    return new Round(operations, Math.round(1e9 * operations / perSecond), null);
  }

  public static Histogram newLatencies() {
    return new Histogram(2);
  }

  public double perSecond() {
    return 1e9 * operations / Math.max(1, nanos);
  }

  /** For messages that each stand for that many operations. */
  public Round times(int perMessage) {
    return new Round(operations * perMessage, nanos, latencies);
  }
}
