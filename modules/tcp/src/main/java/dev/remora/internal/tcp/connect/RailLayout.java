package dev.remora.internal.tcp.connect;

/**
 * Numbers the rails between two nodes: first one for each pair of addresses, and then the repeats,
 * a round of all pairs at a time.
 *
 * @param connections how many rails each pair has
 */
record RailLayout(int pairs, int connections) {
  /** Lowers the connections of all pairs alike, if the rails would be too many. */
  static RailLayout of(int pairs, int wantedConnections) {
    return new RailLayout(pairs, Math.min(wantedConnections, RailAnswer.MOST_RAILS / pairs));
  }

  int rails() {
    return pairs * connections;
  }

  int pairOf(int rail) {
    return rail % pairs;
  }

  boolean isRepeat(int rail) {
    return rail >= pairs;
  }

  /** Counts the repeats from zero, so that those of one pair have consecutive numbers. */
  int repeatOf(int rail) {
    return pairOf(rail) * (connections - 1) + rail / pairs - 1;
  }
}
