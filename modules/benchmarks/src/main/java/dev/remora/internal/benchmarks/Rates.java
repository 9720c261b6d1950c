package dev.remora.internal.benchmarks;

import java.util.Collections;
import java.util.List;

/** The operations a second of each round, in order; at least one. */
public record Rates(List<Double> rounds) {
  public Rates {
    rounds = List.copyOf(rounds);
  }

  public double median() {
    List<Double> sorted = rounds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** The distance from the slowest round to the fastest, as a fraction of the median. */
  public double spread() {
    return (Collections.max(rounds) - Collections.min(rounds)) / median();
  }
}
