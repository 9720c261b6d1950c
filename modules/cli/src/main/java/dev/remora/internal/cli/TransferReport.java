package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.client.Pump;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Runs a put or a get under a progress bar, and says what it did. */
record TransferReport(
    String name, long size, List<String> nodes, String transport, double seconds) {
  private static final int BAR_WIDTH = 30;

  static TransferReport run(String name, Pump pump, Pump.Pieces file, PrintWriter err) {
    try (var status = new StatusLine(err)) {
      long start = System.nanoTime();
      pump.run(file, done -> status.show(bar(done, pump.size(), secondsSince(start))));
      return new TransferReport(
          name, pump.size(), pump.nodes(), pump.transport(), secondsSince(start));
    }
  }

  /** {@code form} takes the name, the size and the nodes. */
  String render(boolean json, String form) {
    if (json) {
      ObjectNode row =
          JsonNodeFactory.instance
              .objectNode()
              .put("name", name)
              .put("sizeBytes", size)
              .put("node", nodes.getFirst())
              .put("transport", transport)
              .put("seconds", seconds);
      nodes.forEach(row.putArray("nodes")::add);
      return row.toPrettyString();
    }
    return form.formatted(Names.shown(name), Units.roughSize(size), String.join(",", nodes))
        + String.format(
            Locale.ROOT, " over %s in %.2f s (%s)", transport, seconds, Units.rate(size / seconds));
  }

  private static String bar(long done, long size, double seconds) {
    if (size == Protocol.UNKNOWN_SIZE) {
      return Units.roughSize(done) + ", " + Units.rate(done / seconds);
    }
    double part = size == 0 ? 1 : (double) done / size;
    int filled = (int) (part * BAR_WIDTH);
    return "[%s%s] %3d%% of %s, %s"
        .formatted(
            "#".repeat(filled),
            " ".repeat(BAR_WIDTH - filled),
            (int) (100 * part),
            Units.roughSize(size),
            Units.rate(done / seconds));
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
