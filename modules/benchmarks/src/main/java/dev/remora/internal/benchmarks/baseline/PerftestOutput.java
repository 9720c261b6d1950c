package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what perftest's programs print. */
final class PerftestOutput {
  /** Older versions write MB for it. */
  private static final double MEBIBYTE = 1 << 20;

  /** The heading, then size, iterations, peak and average; warnings may come between. */
  private static final Pattern AVERAGE =
      Pattern.compile(
          "BW average\\[Mi?B/sec].*?^ *\\d+ +\\d+ +[\\d.]+ +(\\d+\\.\\d+)\\s",
          Pattern.DOTALL | Pattern.MULTILINE);

  /** The heading, then size, iterations, least, most, typical and average microseconds. */
  private static final Pattern AVERAGE_LATENCY =
      Pattern.compile(
          "t_avg\\[usec].*?^ *\\d+ +\\d+(?:\\s+[\\d.]+){3}\\s+(\\d+\\.\\d+)\\s",
          Pattern.DOTALL | Pattern.MULTILINE);

  private PerftestOutput() {}

  static double bytesPerSecond(List<String> lines) {
    Matcher average = AVERAGE.matcher(String.join("\n", lines));
    double rate = average.find() ? Double.parseDouble(average.group(1)) * MEBIBYTE : 0;
    if (rate == 0) {
      throw new RunFailure(
          "perftest printed no average bandwidth above zero: " + ServedProgram.lastWords(lines));
    }
    return rate;
  }

  /** A read's latency is a whole round trip, unlike a write's. */
  static double roundTripsPerSecond(List<String> lines) {
    Matcher average = AVERAGE_LATENCY.matcher(String.join("\n", lines));
    double micros = average.find() ? Double.parseDouble(average.group(1)) : 0;
    if (micros == 0) {
      throw new RunFailure(
          "perftest printed no average latency above zero: " + ServedProgram.lastWords(lines));
    }
    return 1e6 / micros;
  }
}
