package dev.remora.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Prerequisite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Starts JVMs with this one's class path.
 *
 * @param prefix a command that runs the JVM, or nothing
 */
public record Jvm(List<String> prefix, String nativeAccess) {
  static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
  public static final Jvm PLAIN = new Jvm(List.of(), NATIVE_ACCESS);

  public Process start(Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(nativeAccess, "--sun-misc-unsafe-memory-access=allow"));
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** For a child: a failed start must end its output, or its parent would wait for ever. */
  public static void haltOnUncaught() {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (_, thrown) -> {
              LoggerFactory.getLogger(Jvm.class).error("the child failed", thrown);
              Runtime.getRuntime().halt(1);
            });
  }

  /** Skips the test if this user may not run the prefix. */
  void requirePrefix() {
    Prerequisite.require(
        succeeds(Stream.concat(prefix.stream(), Stream.of("true")).toList()),
        "cannot run " + prefix);
  }

  /** Returns when every thread of a child process has stopped. */
  public static void freeze(Process child) {
    assertThat(succeeds(List.of("kill", "-STOP", "" + child.pid()))).isTrue();
    await().pollInterval(Duration.ofMillis(5)).ignoreExceptions().until(() -> isFrozen(child));
  }

  public static void resume(Process child) {
    assertThat(succeeds(List.of("kill", "-CONT", "" + child.pid()))).isTrue();
  }

  private static boolean isFrozen(Process child) throws IOException {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + child.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        if (!Files.readString(thread.resolve("status")).contains("T (stopped)")) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean succeeds(List<String> command) {
    try {
      return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
