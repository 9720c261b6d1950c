package dev.remora.internal.metrics;

import java.util.concurrent.TimeUnit;

/**
 * Chooses the operations to time, because a clock reading and a timer cost a third of a small put.
 * Threads race on it, which only moves the choice.
 */
final class Sampler {
  static final int ALL_UP_TO = 1000;

  /** A prime, so that it does not keep hitting one place in a caller's window. */
  static final int THEN_ONE_IN = 61;

  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private long periodStartNanos;
  private int seen;

  Sampler(long nowNanos) {
    periodStartNanos = nowNanos;
  }

  /**
   * Counts an operation out without a clock reading. Returns false if {@link #takes} must decide.
   */
  boolean skips() {
    int place = seen + 1;
    boolean skips = place > ALL_UP_TO && place % THEN_ONE_IN != 0;
    if (skips) {
      seen = place;
    }
    return skips;
  }

  boolean takes(long nowNanos) {
    if (nowNanos - periodStartNanos >= PERIOD_NANOS) {
      periodStartNanos = nowNanos;
      seen = 0;
    }
    int place = ++seen;
    return place <= ALL_UP_TO || place % THEN_ONE_IN == 0;
  }
}
