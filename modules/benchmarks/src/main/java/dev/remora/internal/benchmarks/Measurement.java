package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.Operation;

/** The figures of one operation at one size. */
public record Measurement(
    String transport, Operation operation, long size, Rates remora, Comparison comparison) {

  /** What Remora's figure stands beside. */
  public sealed interface Comparison {}

  /** The baseline's rounds, each run straight after one of Remora's. */
  public record Compared(String name, String detail, Rates rates) implements Comparison {
    /** Remora's median over the baseline's. */
    public double ratioOf(Rates remora) {
      return remora.median() / rates.median();
    }
  }

  /** The baseline could not be run. */
  public record NoBaseline(String reason) implements Comparison {}
}
