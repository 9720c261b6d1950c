package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.remora.internal.benchmarks.Benchmark;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import java.util.List;

/** A benchmark's results for programs. */
final class BenchJson {
  private BenchJson() {}

  static String render(Plan plan, List<Measurement> results) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    report.put("window", plan.window());
    report.put("roundMillis", plan.roundTime().toMillis());
    report.put("dispatcher", Benchmark.DISPATCHER);
    ArrayNode rows = report.putArray("results");
    results.forEach(result -> write(rows.addObject(), result));
    return report.toPrettyString();
  }

  private static void write(ObjectNode row, Measurement result) {
    row.put("transport", result.transport());
    row.put("op", result.operation().toString());
    row.put("sizeBytes", result.size());
    write(row.putObject("remora"), result.remora());
    switch (result.comparison()) {
      case Measurement.Compared it -> {
        write(
            row.putObject("baseline").put("name", it.name()).put("detail", it.detail()),
            it.rates());
        row.put("ratio", it.ratioOf(result.remora()));
      }
      case Measurement.NoBaseline(String reason) -> row.put("noBaseline", reason);
    }
  }

  private static void write(ObjectNode figures, Rates rates) {
    figures.put("medianBytesPerSecond", Math.round(rates.median()));
    figures.put("spread", rates.spread());
    ArrayNode rounds = figures.putArray("roundsBytesPerSecond");
    rates.rounds().forEach(rate -> rounds.add(Math.round(rate)));
  }
}
