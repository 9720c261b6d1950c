package dev.remora.internal.cli;

import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.replica.Entry;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code remora rm}. */
@Command(name = "rm", description = "Remove a named buffer. Gets that have begun still finish.")
final class RemoveCommand extends ClientCommand {
  @Parameters(paramLabel = "NAME", converter = Name.class, description = "The buffer.")
  String name = "";

  @Override
  public void run() {
    withCatalog(
        (_, catalog) -> {
          Entry removed = catalog.remove(name);
          out()
              .println(
                  json
                      ? ListCommand.toJson(removed).toPrettyString()
                      : "removed '%s' from %s"
                          .formatted(Names.shown(name), ListCommand.nodesOf(removed)));
        });
  }
}
