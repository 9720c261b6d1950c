package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Protocol.Path;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Usage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** {@code remora status}. */
@Command(
    name = "status",
    description = "Show the cluster's nodes, how full each is, and its paths.")
final class StatusCommand extends ClientCommand {
  private static final String ROW = "%-21s  %-11s  %7s  %10s  %10s  %9s%n";
  private static final String PATH_ROW = "%-21s  %-21s  %4s  %-9s  %-10s  %10s  %s";

  @Override
  public void run() {
    withCatalog(
        (client, catalog) -> {
          Map<Peer, Usage> usage = catalog.usage();
          List<Peer> nodes =
              client.peers().stream().sorted(Comparator.comparing(Peer::address)).toList();
          if (json) {
            ArrayNode rows = JsonNodeFactory.instance.arrayNode();
            nodes.forEach(node -> write(rows.addObject(), node, usage.get(node)));
            out().println(rows.toPrettyString());
          } else {
            out().printf(ROW, "NODE", "STATE", "BUFFERS", "USED", "CAPACITY", "TRANSFERS");
            nodes.forEach(node -> print(node, usage.get(node)));
            printPaths(nodes, usage);
            printVerbs(nodes, usage);
          }
        });
  }

  private void print(Peer node, @Nullable Usage usage) {
    if (usage == null) {
      out().printf(ROW, node.address(), state(node, usage), "-", "-", "-", "-");
    } else {
      out()
          .printf(
              ROW,
              node.address(),
              state(node, usage),
              usage.buffers(),
              Units.roughSize(usage.usedBytes()),
              Units.roughSize(usage.capacityBytes()),
              usage.sessions());
    }
  }

  /** A node has paths only to the clients that it is serving, so there are often none. */
  private void printPaths(List<Peer> nodes, Map<Peer, Usage> usage) {
    List<String> rows =
        nodes.stream()
            .flatMap(node -> pathsOf(usage.get(node)).stream().map(path -> row(node, path)))
            .toList();
    if (!rows.isEmpty()) {
      out().println();
      out()
          .println(
              PATH_ROW.formatted("NODE", "PEER", "PATH", "TRANSPORT", "STATE", "MOVED", "ROUTE"));
      rows.forEach(out()::println);
    }
  }

  private void printVerbs(List<Peer> nodes, Map<Peer, Usage> usage) {
    List<String> without =
        nodes.stream()
            .filter(it -> usage.containsKey(it) && usage.get(it).verbsLeftOut())
            .map(Peer::address)
            .toList();
    if (!without.isEmpty()) {
      out()
          .printf(
              "%nVerbs is left out on %s, because it cannot be encrypted. A node takes"
                  + " --allow-unencrypted-verbs on a fabric that you trust.%n",
              without.size() == nodes.size() ? "all nodes" : String.join(", ", without));
    }
  }

  private static String row(Peer node, Path path) {
    return Names.oneLine(
        PATH_ROW
            .formatted(
                node.address(),
                path.peer(),
                path.number(),
                path.transport(),
                state(path),
                Units.roughSize(path.bytes()),
                path.route())
            .strip());
  }

  private static List<Path> pathsOf(@Nullable Usage usage) {
    return usage == null ? List.of() : usage.paths();
  }

  private static String state(Path path) {
    return switch (path.state()) {
      case "RTS" -> "up";
      case "ERR" -> "down";
      default -> "connecting";
    };
  }

  private static void write(ObjectNode row, Peer node, @Nullable Usage usage) {
    row.put("node", node.address()).put("state", state(node, usage));
    if (usage != null) {
      row.put("buffers", usage.buffers())
          .put("usedBytes", usage.usedBytes())
          .put("capacityBytes", usage.capacityBytes())
          .put("transfers", usage.sessions())
          .put("verbsLeftOut", usage.verbsLeftOut());
      ArrayNode paths = row.putArray("paths");
      for (Path path : pathsOf(usage)) {
        paths
            .addObject()
            .put("peer", path.peer())
            .put("path", path.number())
            .put("transport", path.transport())
            .put("state", state(path))
            .put("bytes", path.bytes())
            .put("route", path.route());
      }
    }
  }

  private static String state(Peer node, @Nullable Usage usage) {
    return !node.reachable() ? "unreachable" : usage == null ? "silent" : node.state();
  }
}
