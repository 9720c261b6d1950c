package dev.remora.internal.cli;

import dev.remora.internal.endpoint.client.Pump;
import dev.remora.internal.endpoint.replica.Entry;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code remora put}. */
@Command(
    name = "put",
    description = "Store a file in a node's memory, in place of any value that the name has.")
final class PutCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "FILE", description = "What to store; - is standard input.")
  Path file = Path.of("");

  @Parameters(index = "1", paramLabel = "NAME", converter = Name.class, description = "Any text.")
  String name = "";

  @Option(
      names = "--copies",
      paramLabel = "N",
      converter = Copies.class,
      description = "How many nodes keep the value, or all (default: 1).")
  int copies = 1;

  @Override
  public void run() {
    try (Payload payload = Payload.streamed(file)) {
      withCatalog(
          (client, _) -> {
            try (Pump pump = Pump.toPut(client, name, payload.size(), copies)) {
              out()
                  .println(
                      TransferReport.run(name, pump, payload::next, err())
                          .render(json, "put '%s' (%s) to %s"));
            }
          });
    }
  }

  static final class Copies implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (text.strip().equalsIgnoreCase("all")) {
        return Entry.ALL;
      }
      if (!text.strip().matches("[1-9]\\d{0,5}")) {
        throw new TypeConversionException("give a number from 1, or all");
      }
      return Integer.valueOf(text.strip());
    }
  }
}
