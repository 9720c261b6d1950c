package dev.remora.internal.cli;

import static java.util.stream.Collectors.joining;

import dev.remora.internal.endpoint.Installation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code remora classpath}. The build leaves the list of jars beside this command's own. */
@Command(name = "classpath", description = "Print the jars that a program needs to use Remora.")
final class ClasspathCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--all",
      description = "Add remora-streams, and remora-remoting, which takes over actor messages.")
  boolean all;

  @Override
  public Integer call() throws IOException {
    String list = all ? "all.classpath" : "library.classpath";
    String relative = Files.readString(Installation.beside(Main.class, list)).strip();
    String absolute =
        Stream.of(relative.split(File.pathSeparator, -1))
            .map(entry -> Installation.beside(Main.class, entry).toString())
            .collect(joining(File.pathSeparator));
    spec.commandLine().getOut().println(absolute);
    return 0;
  }
}
