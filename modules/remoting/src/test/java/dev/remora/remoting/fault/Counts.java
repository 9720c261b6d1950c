package dev.remora.remoting.fault;

import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What one or several nodes have received, missed and sent, and how many channels they have had.
 */
record Counts(
    long received,
    long bytes,
    long large,
    long huge,
    long lost,
    long overLanes,
    long overArtery,
    long channels) {
  static final Counts ZERO = of(new long[8]);

  static Counts fromLine(String line) {
    return of(Stream.of(line.split(" ", -1)).mapToLong(Long::parseLong).toArray());
  }

  String toLine() {
    return String.join(" ", LongStream.of(values()).mapToObj(Long::toString).toList());
  }

  Counts plus(Counts other) {
    long[] sums = values();
    long[] others = other.values();
    Arrays.setAll(sums, i -> sums[i] + others[i]);
    return of(sums);
  }

  private long[] values() {
    return new long[] {received, bytes, large, huge, lost, overLanes, overArtery, channels};
  }

  private static Counts of(long[] all) {
    return new Counts(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7]);
  }
}
