package dev.remora.internal.runtime;

import java.time.Duration;

/** A delay that doubles with each failure, up to a second. */
public final class Backoff {
  private static final Duration FIRST = Duration.ofMillis(10);
  private static final Duration LONGEST = Duration.ofSeconds(1);

  private Backoff() {}

  public static Duration after(int failures) {
    Duration delay = FIRST.multipliedBy(1L << Math.clamp(failures - 1L, 0, 20));
    return delay.compareTo(LONGEST) < 0 ? delay : LONGEST;
  }
}
