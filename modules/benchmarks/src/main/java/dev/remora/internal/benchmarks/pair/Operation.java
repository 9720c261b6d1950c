package dev.remora.internal.benchmarks.pair;

import java.util.Locale;

/** What the first node does to the second one's memory. */
public enum Operation {
  PUT,
  GET;

  /** As users write it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
