package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what perftest's bandwidth programs print. */
final class PerftestOutput {
  /** Older versions write MB for it. */
  private static final double MEBIBYTE = 1 << 20;

  /** The heading, then size, iterations, peak and average; warnings may come between. */
  private static final Pattern AVERAGE =
      Pattern.compile(
          "BW average\\[Mi?B/sec].*?^ *\\d+ +\\d+ +[\\d.]+ +(\\d+\\.\\d+)\\s",
          Pattern.DOTALL | Pattern.MULTILINE);

  private static final int LAST_LINES = 2;

  private PerftestOutput() {}

  static double bytesPerSecond(List<String> lines) {
    Matcher average = AVERAGE.matcher(String.join("\n", lines));
    double rate = average.find() ? Double.parseDouble(average.group(1)) * MEBIBYTE : 0;
    if (rate == 0) {
      throw new RunFailure("perftest printed no average bandwidth above zero: " + lastWords(lines));
    }
    return rate;
  }

  static boolean foundNoServer(List<String> lines) {
    return lines.stream().anyMatch(line -> line.contains("Couldn't connect to"));
  }

  /** Where the reason of a failure is. */
  static String lastWords(List<String> lines) {
    List<String> words =
        lines.stream().filter(line -> !line.matches("[-*\\s]*")).map(String::strip).toList();
    return String.join("; ", words.subList(Math.max(0, words.size() - LAST_LINES), words.size()));
  }
}
