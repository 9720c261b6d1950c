package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.drive.Round;
import java.time.Duration;

/** Does the same work as a case, without Remora or without what the case adds to it. */
public interface Baseline extends AutoCloseable {
  String name();

  /** How it is run, so that a reader can judge the comparison. */
  String detail();

  /** Runs for about that long, and blocks meanwhile. */
  Round run(Duration time);

  default boolean runsInThisJvm() {
    return true;
  }

  @Override
  default void close() {}
}
