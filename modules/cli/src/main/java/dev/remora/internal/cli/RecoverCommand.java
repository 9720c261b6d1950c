package dev.remora.internal.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.List;
import picocli.CommandLine.Command;

/** {@code remora recover}. */
@Command(
    name = "recover",
    description =
        "Give up the nodes that do not answer, with the buffers that only they hold. Run it only if"
            + " they are gone for good: changes that only they know of are undone.")
final class RecoverCommand extends ClientCommand {
  @Override
  public void run() {
    withCatalog(
        (_, catalog) -> {
          List<String> lost = catalog.recover();
          if (json) {
            ArrayNode rows = JsonNodeFactory.instance.arrayNode();
            lost.forEach(rows::add);
            out().println(rows.toPrettyString());
          } else {
            out()
                .println(
                    lost.isEmpty() ? "every node answers" : "gave up " + String.join(", ", lost));
          }
        });
  }
}
