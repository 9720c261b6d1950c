package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Prerequisite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Runs other programs for tests. */
public final class Programs {
  private Programs() {}

  /** Returns the output of a program, which must succeed. */
  static String run(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = process.inputReader().lines().collect(Collectors.joining("\n"));
      assertThat(process.waitFor()).as("the status of %s:%n%s", command, output).isZero();
      return output;
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public static String shell(String script) {
    return run(List.of("sh", "-ec", script));
  }

  /** Runs a class in a new JVM, started through {@code wrapper} if that is not empty. */
  public static String java(List<String> wrapper, Class<?> main, String... flags) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return run(command);
  }

  static void requireLinux() {
    Prerequisite.require(System.getProperty("os.name").equals("Linux"), "this is not Linux");
  }

  static void requireCompiler() {
    requireLinux();
    Prerequisite.require(!shell("command -v gcc || true").isEmpty(), "gcc is not installed");
  }

  /** Guards tests that change the machine's links, or that count on having it to themselves. */
  public static void requireGuest() {
    Prerequisite.require(
        "1".equals(System.getenv("REMORA_GUEST")),
        "it runs only in the guest; use deploy/verbs-tests");
  }
}
