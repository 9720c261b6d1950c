package dev.remora.internal.benchmarks;

import java.util.List;

/**
 * The figures of one case.
 *
 * @param heapBytes what all threads of the submitting JVM allocated, for each operation
 * @param missing why other baselines could not be run
 */
public record Measurement(
    String transport,
    Case what,
    Figures remora,
    double heapBytes,
    List<Compared> baselines,
    List<String> missing) {
  /** A baseline's rounds, each run straight after one of Remora's. */
  public record Compared(String name, String detail, Figures figures) {}

  /** Remora's median rate over the baseline's. */
  public double ratioTo(Compared baseline) {
    return remora.rates().median() / baseline.figures.rates().median();
  }
}
