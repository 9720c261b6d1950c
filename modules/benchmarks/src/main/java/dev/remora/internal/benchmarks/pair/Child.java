package dev.remora.internal.benchmarks.pair;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** A process that ends when it is closed or this JVM shuts down, whichever comes first. */
public final class Child implements AutoCloseable {
  /** These name a port or a file, which two JVMs cannot share. */
  private static final Pattern EXCLUSIVE_FLAG =
      Pattern.compile("-agentlib:jdwp|-Xrunjdwp|-Dcom\\.sun\\.management\\.|-XX:StartFlightRec");

  private static final Duration GRACE = Duration.ofSeconds(10);

  private final Process process;
  private final Thread hook = new Thread(this::kill, "child-killer");
  private final CompletableFuture<Integer> exit = new CompletableFuture<>();
  private volatile boolean dismissed;

  private Child(Process process) {
    this.process = process;
  }

  /** Starts a command; another thread gives {@code output} the lines of both of its outputs. */
  public static Child start(List<String> command, Consumer<String> output) {
    Child child;
    try {
      child = new Child(new ProcessBuilder(command).redirectErrorStream(true).start());
    } catch (IOException e) {
      throw new RunFailure(String.valueOf(e.getMessage()), e);
    }
    Runtime.getRuntime().addShutdownHook(child.hook);
    Thread.ofPlatform().daemon().name("child-output").start(() -> child.follow(output));
    return child;
  }

  /** Starts a JVM like this one, when a class and its arguments are added. */
  public static List<String> javaCommand(List<String> extraFlags) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> !EXCLUSIVE_FLAG.matcher(flag).lookingAt())
        .forEach(command::add);
    command.addAll(extraFlags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return command;
  }

  /** The exit status, after the last line of output. Never completes if this JVM ended it. */
  public CompletionStage<Integer> exit() {
    return exit;
  }

  public long pid() {
    return process.pid();
  }

  /** Gives {@code action} the process's id, unless another process may have that id by now. */
  public void ifAlive(LongConsumer action) {
    if (process.isAlive()) {
      action.accept(process.pid());
    }
  }

  /** Writes a line to its input. */
  public void tell(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException _) {
      // It has died, and exit() tells of that with the reason.
    }
  }

  /** From now on neither its output nor its exit is reported. */
  public void dismiss() {
    dismissed = true;
  }

  /** Returns when the process is gone. */
  @Override
  public void close() {
    dismiss();
    process.destroy();
    process.onExit().completeOnTimeout(process, GRACE.toMillis(), TimeUnit.MILLISECONDS).join();
    kill();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and the hook finds nothing to do.
    }
  }

  /** Ends the process at once. */
  public void kill() {
    dismiss();
    process.destroyForcibly().onExit().join();
  }

  private void follow(Consumer<String> output) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!dismissed) {
          output.accept(line);
        }
      }
    } catch (IOException _) {
      // Ending the process closes the stream.
    }
    int status = process.onExit().join().exitValue();
    if (!dismissed) {
      exit.complete(status);
    }
  }
}
