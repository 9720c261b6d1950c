package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.Benchmark;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A benchmark's results for people. */
final class BenchTable {
  private static final String ROW = "%-9s  %-3s  %9s  %11s  %6s  %-18s  %11s  %6s  %5s";

  private BenchTable() {}

  static String render(Plan plan, List<Measurement> results) {
    List<String> lines = new ArrayList<>();
    lines.add(
        ROW.formatted(
            "transport",
            "op",
            "size",
            "median",
            "spread",
            "baseline",
            "median",
            "spread",
            "ratio"));
    results.stream().map(BenchTable::row).forEach(lines::add);
    lines.add("");
    lines.add(
        "%d rounds of %d ms, each checked by SHA-256; %d in flight from an actor on %s"
            .formatted(
                plan.rounds(), plan.roundTime().toMillis(), plan.window(), Benchmark.DISPATCHER));
    results.stream().map(BenchTable::note).distinct().forEach(lines::add);
    return String.join(System.lineSeparator(), lines);
  }

  private static String row(Measurement result) {
    Rates ours = result.remora();
    List<String> cells = new ArrayList<>();
    cells.addAll(
        List.of(result.transport(), result.operation().toString(), Units.size(result.size())));
    cells.addAll(List.of(Units.rate(ours.median()), spread(ours)));
    cells.addAll(
        switch (result.comparison()) {
          case Measurement.Compared it ->
              List.of(
                  it.name(),
                  Units.rate(it.rates().median()),
                  spread(it.rates()),
                  String.format(Locale.ROOT, "%.2f", it.ratioOf(ours)));
          case Measurement.NoBaseline _ -> List.of("none", "-", "-", "-");
        });
    return ROW.formatted(cells.toArray());
  }

  private static String note(Measurement result) {
    return switch (result.comparison()) {
      case Measurement.Compared it -> "baseline: " + it.detail();
      case Measurement.NoBaseline(String reason) -> "no baseline: " + reason;
    };
  }

  private static String spread(Rates rates) {
    return Math.round(100 * rates.spread()) + "%";
  }
}
