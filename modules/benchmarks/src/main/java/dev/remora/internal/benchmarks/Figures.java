package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.drive.Round;
import java.util.List;
import java.util.OptionalLong;
import org.HdrHistogram.Histogram;

/** What the rounds of one contestant came to. The latencies are known only for some. */
public record Figures(Rates rates, OptionalLong p50Nanos, OptionalLong p99Nanos) {
  static Figures of(List<Round> rounds) {
    Histogram all = Round.newLatencies();
    for (Round round : rounds) {
      Histogram latencies = round.latencies();
      if (latencies != null) {
        all.add(latencies);
      }
    }
    return new Figures(
        new Rates(rounds.stream().map(Round::perSecond).toList()),
        percentile(all, 50),
        percentile(all, 99));
  }

  private static OptionalLong percentile(Histogram all, double percent) {
    return all.getTotalCount() == 0
        ? OptionalLong.empty()
        : OptionalLong.of(all.getValueAtPercentile(percent));
  }
}
