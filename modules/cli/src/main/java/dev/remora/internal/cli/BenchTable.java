package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.Conditions;
import dev.remora.internal.benchmarks.Figures;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.baseline.Baselines;
import dev.remora.internal.benchmarks.pair.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A benchmark's results for people. */
final class BenchTable {
  private static final String ROW = "  %-18s  %11s  %11s  %6s  %9s  %9s  %7s";

  private BenchTable() {}

  static String render(Plan plan, List<Measurement> results) {
    List<String> lines = new ArrayList<>();
    lines.add(ROW.formatted("", "bytes", "operations", "spread", "p50", "p99", "ratio"));
    for (Measurement result : results) {
      lines.add("%s %s (%s)".formatted(result.transport(), label(result.what()), remarks(result)));
      lines.add(row("Remora", result.what(), result.remora(), "").stripTrailing());
      for (Measurement.Compared it : result.baselines()) {
        lines.add(
            row(
                it.name(),
                result.what(),
                it.figures(),
                String.format(Locale.ROOT, "%.2f", result.ratioTo(it))));
      }
    }
    lines.add("");
    lines.add(
        "Medians of %d checked rounds of %d ms. The ratio is Remora's rate over the baseline's."
            .formatted(plan.rounds(), plan.roundTime().toMillis()));
    results.stream().flatMap(BenchTable::notes).distinct().forEach(lines::add);
    return String.join(System.lineSeparator(), lines);
  }

  static String label(Case what) {
    if (what.operation().isMessage()) {
      return messageLabel(what);
    }
    List<String> parts = new ArrayList<>(List.of(what.operation() + " " + Units.size(what.size())));
    if (what.perMessage() > 1) {
      parts.add(what.perMessage() + " a message");
    }
    if (what.operation() != Operation.STREAM) {
      parts.add(what.window() + " in flight");
    }
    if (what.caller() != Case.Caller.REMORA) {
      parts.add(what.usesFutures() ? "as futures" : "from the default dispatcher");
    }
    Conditions conditions = what.conditions();
    if (conditions.regions() > 0) {
      parts.add(conditions.regions() + " regions");
    }
    if (conditions.besideBytes() > 0) {
      parts.add("beside puts of " + Units.size(conditions.besideBytes()));
    }
    if (conditions.threads() > 0) {
      parts.add("threads = " + conditions.threads());
    }
    if (conditions.idlePeers() > 0) {
      parts.add("among " + conditions.idlePeers() + " idle peers");
    }
    return String.join(", ", parts);
  }

  private static String messageLabel(Case what) {
    String sent =
        "%s %s, %d in flight".formatted(what.operation(), Units.size(what.size()), what.window());
    return "message "
        + switch (what.operation()) {
          case IDLE -> "idle";
          case BUSY -> sent + " from each of " + Traffic.BUSY_ACTORS + " actors";
          default -> sent;
        };
  }

  /** The figures that have no column. */
  private static String remarks(Measurement result) {
    if (result.what().operation() == Operation.IDLE) {
      return "the CPU time of both nodes; the ratio is the baseline's over Remora's";
    }
    List<String> parts = new ArrayList<>();
    parts.add(Math.round(result.heapBytes()) + " B of heap an operation");
    for (Measurement.Compared it : result.baselines()) {
      if (it.name().equals(Baselines.BARE_ACTOR)) {
        it.heapBytes().ifPresent(bytes -> parts.add(it.name() + " " + Math.round(bytes) + " B"));
      }
    }
    Figures ours = result.remora();
    if (result.what().caller() == Case.Caller.DEFAULT && ours.p50Nanos().isPresent()) {
      double times = (double) ours.p99Nanos().orElseThrow() / ours.p50Nanos().orElseThrow();
      parts.add(String.format(Locale.ROOT, "p99 is %.1f times p50", times));
    }
    result
        .threads()
        .ifPresent(
            it ->
                parts.add(
                    "Remora's threads went from %d to %d, and all from %d to %d"
                        .formatted(
                            it.before().remora(),
                            it.after().remora(),
                            it.before().all(),
                            it.after().all())));
    return String.join("; ", parts);
  }

  private static String row(String name, Case what, Figures figures, String ratio) {
    Rates rates = figures.rates();
    boolean idle = what.operation() == Operation.IDLE;
    return ROW.formatted(
        name,
        idle ? "-" : Units.rate(rates.median() * what.size()),
        idle
            ? String.format(Locale.ROOT, "%.2f%% CPU", 100 / rates.median())
            : Units.count(rates.median()),
        Math.round(100 * rates.spread()) + "%",
        time(figures.p50Nanos()),
        time(figures.p99Nanos()),
        ratio);
  }

  private static String time(OptionalLong nanos) {
    return nanos.isPresent() ? Units.time(nanos.getAsLong()) : "-";
  }

  private static Stream<String> notes(Measurement result) {
    return Stream.concat(
        result.baselines().stream().map(it -> it.name() + ": " + it.detail()),
        result.missing().stream().map(reason -> "no baseline: " + reason));
  }
}
