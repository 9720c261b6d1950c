package dev.remora.internal.cli;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that say who may get in, for nodes and clients alike. */
final class KeyOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description =
          "The cluster's key, from remora keygen (default: $REMORA_KEY; on loopback, a key of this"
              + " user).")
  @Nullable Path key;

  @Option(
      names = "--open",
      description =
          "Use no key. Anyone who reaches an open node can read and replace every buffer.")
  boolean open;

  boolean isGiven() {
    return key != null || open;
  }

  Map<String, Object> flags() {
    if (key != null && (open || key.toString().isBlank())) {
      throw new ParameterException(
          spec.commandLine(), open ? "give --key or --open, not both" : "--key needs a file");
    }
    return isGiven()
        ? Map.of("remora.node.key", key == null ? "" : key.toString(), "remora.node.open", open)
        : Map.of();
  }
}
