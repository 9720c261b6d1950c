package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.Figures;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.pair.Operation;
import java.util.List;
import java.util.OptionalDouble;

/** A benchmark's results for programs. */
final class BenchJson {
  private BenchJson() {}

  static String render(Plan plan, List<Measurement> results) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();

    report.put("roundMillis", plan.roundTime().toMillis());

    ArrayNode rows = report.putArray("results");
    results.forEach(result -> write(rows.addObject(), result));
    return report.toPrettyString();
  }

  private static void write(ObjectNode row, Measurement result) {
    row.put("transport", result.transport());
    Case what = result.what();
    row.put("op", what.operation().toString());
    row.put("sizeBytes", what.size());
    row.put("window", what.window());
    row.put("operationsPerMessage", what.perMessage());
    row.put("futures", what.usesFutures());
    row.put("dispatcher", what.usesFutures() ? null : what.caller().dispatcher());
    row.put("regions", what.conditions().regions());
    row.put("besideBytes", what.conditions().besideBytes());
    row.put("threads", what.conditions().threads());
    row.put("idlePeers", what.conditions().idlePeers());
    result
        .threads()
        .ifPresent(
            counts ->
                row.putObject("threadCounts")
                    .put("remoraBefore", counts.before().remora())
                    .put("remoraAfter", counts.after().remora())
                    .put("allBefore", counts.before().all())
                    .put("allAfter", counts.after().all()));
    write(row.putObject("remora"), what, result.remora(), OptionalDouble.of(result.heapBytes()));
    ArrayNode baselines = row.putArray("baselines");
    for (Measurement.Compared it : result.baselines()) {
      ObjectNode baseline =
          baselines
              .addObject()
              .put("name", it.name())
              .put("detail", it.detail())
              .put("ratio", result.ratioTo(it));
      write(baseline, what, it.figures(), it.heapBytes());
    }
    result.missing().forEach(row.putArray("missingBaselines")::add);
  }

  private static void write(ObjectNode out, Case what, Figures figures, OptionalDouble heapBytes) {
    Rates rates = figures.rates();
    if (what.operation() == Operation.IDLE) {
      out.put("medianCores", 1 / rates.median()).put("spread", rates.spread());
      rates.rounds().stream().map(rate -> 1 / rate).forEach(out.putArray("roundsCores")::add);
      return;
    }
    heapBytes.ifPresent(bytes -> out.put("heapBytesPerOperation", bytes));
    out.put("medianOperationsPerSecond", rates.median());
    out.put("medianBytesPerSecond", Math.round(rates.median() * what.size()));
    out.put("spread", rates.spread());
    figures.p50Nanos().ifPresent(nanos -> out.put("p50Nanos", nanos));
    figures.p99Nanos().ifPresent(nanos -> out.put("p99Nanos", nanos));
    rates.rounds().forEach(out.putArray("roundsOperationsPerSecond")::add);
  }
}
