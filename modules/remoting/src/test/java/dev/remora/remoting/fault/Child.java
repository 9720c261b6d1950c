package dev.remora.remoting.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Results;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The JVM of one {@link NodeMain}. */
final class Child implements AutoCloseable {
  private static final String EXITED = "exited";

  private final Path log;
  private final Process process;
  private final Queue<String> violations;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  /** A frozen child would not notice the end of its input. */
  private final Thread killer;

  Child(Path log, Queue<String> violations, String... args) throws IOException {
    this.log = log;
    this.violations = violations;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xms256m",
            "-Xmx768m"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), NodeMain.class.getName()));
    command.addAll(List.of(args));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    killer = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
    Thread.ofPlatform().daemon().start(this::readOutput);
  }

  void tell(String command) throws IOException {
    process.getOutputStream().write((command + "\n").getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
  }

  Counts awaitAnswer() throws InterruptedException {
    String answer = answers.poll(Results.PATIENCE.toSeconds() + 30, TimeUnit.SECONDS);
    assertThat(violations).isEmpty();
    assertThat(answer)
        .as("the answer of the node that logs to %s", log)
        .isNotNull()
        .isNotEqualTo(EXITED);
    return Counts.fromLine(answer);
  }

  Counts ask(String command) throws IOException, InterruptedException {
    tell(command);
    return awaitAnswer();
  }

  void signal(String name) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("kill", "-" + name, "" + process.pid()).start().waitFor())
        .isZero();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Runtime.getRuntime().removeShutdownHook(killer);
  }

  private void readOutput() {
    try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith(NodeMain.ANSWER)) {
          answers.add(line.substring(NodeMain.ANSWER.length()));
        } else if (line.startsWith(NodeMain.VIOLATION) && violations.size() < 10) {
          violations.add(log + ": " + line);
        }
      }
    } catch (IOException _) {
      // The child has been killed.
    }
    answers.add(EXITED);
  }
}
