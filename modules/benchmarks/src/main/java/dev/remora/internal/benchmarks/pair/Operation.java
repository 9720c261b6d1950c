package dev.remora.internal.benchmarks.pair;

import java.util.Locale;

/** What the first node does to the second one's memory. */
public enum Operation {
  PUT,
  GET,
  /** A {@code getRows} of many rows from random places. */
  ROWS,
  /** The first put into a new region. */
  FIRST_PUT;

  /** As users write it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
