package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.ThreadCounts;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The figures of one case.
 *
 * @param heapBytes what all threads of the submitting JVM allocated, for each operation
 * @param missing why other baselines could not be run
 * @param threads known if there were idle peers
 */
public record Measurement(
    String transport,
    Case what,
    Figures remora,
    double heapBytes,
    List<Compared> baselines,
    List<String> missing,
    Optional<ThreadCounts> threads) {
  /**
   * A baseline's rounds, each run straight after one of Remora's.
   *
   * @param heapBytes for each operation; known if the baseline runs on a JVM
   */
  public record Compared(String name, String detail, Figures figures, OptionalDouble heapBytes) {}

  /** Remora's median rate over the baseline's. */
  public double ratioTo(Compared baseline) {
    return remora.rates().median() / baseline.figures.rates().median();
  }
}
