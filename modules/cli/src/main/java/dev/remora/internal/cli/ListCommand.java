package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

/** {@code remora ls}. */
@Command(name = "ls", description = "List the buffers, and the nodes that hold each.")
final class ListCommand extends ClientCommand {
  @Override
  public void run() {
    withCatalog(
        (_, catalog) -> {
          List<Entry> all = catalog.list();
          if (json) {
            ArrayNode rows = JsonNodeFactory.instance.arrayNode();
            all.forEach(it -> rows.add(toJson(it)));
            out().println(rows.toPrettyString());
          } else {
            all.forEach(
                it ->
                    out()
                        .printf(
                            "%10s  %s  %-21s  %s%n",
                            Units.roughSize(it.size()),
                            modified(it),
                            nodesOf(it),
                            Names.shown(it.name())));
          }
        });
  }

  static ObjectNode toJson(Entry it) {
    ObjectNode row =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", it.name())
            .put("sizeBytes", it.size())
            .put("node", it.nodes().getFirst().address())
            .put("modified", modified(it));
    row.set("copies", it.copies() == Entry.ALL ? row.textNode("all") : row.numberNode(it.copies()));
    it.nodes().stream().map(NodeKey::address).forEach(row.putArray("nodes")::add);
    return row;
  }

  static String nodesOf(Entry it) {
    return it.nodes().stream().map(NodeKey::address).collect(Collectors.joining(","));
  }

  private static String modified(Entry it) {
    return Instant.ofEpochMilli(it.modifiedMillis()).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
