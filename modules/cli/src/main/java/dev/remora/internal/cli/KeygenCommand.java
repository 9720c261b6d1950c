package dev.remora.internal.cli;

import dev.remora.internal.endpoint.ClusterKey;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Problem;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code remora keygen}. */
@Command(
    name = "keygen",
    description =
        "Write a cluster key that only you can read. Give it to every node and client with --key.")
final class KeygenCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "FILE", description = "A file that does not exist yet.")
  Path file = Path.of("");

  @Override
  public void run() {
    if (!ClusterKey.generate(file)) {
      throw new Problem(
          Problem.Kind.FILE,
          file
              + " exists, and a cluster may depend on it; choose another name, or remove it first");
    }
    spec.commandLine()
        .getOut()
        .println(
            "wrote "
                + Names.oneLine(file.toString())
                + "; give it to every node and client with --key or REMORA_KEY");
  }
}
