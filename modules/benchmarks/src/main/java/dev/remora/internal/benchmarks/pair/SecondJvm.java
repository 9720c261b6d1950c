package dev.remora.internal.benchmarks.pair;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;

/**
 * Runs {@link SecondNode} with this JVM's class path and flags. Its output is held back until it
 * has started, so that the reason of a failed start is told once, in the error.
 */
final class SecondJvm implements AutoCloseable {
  /** These name a port or a file, which two JVMs cannot share. */
  private static final Pattern EXCLUSIVE_FLAG =
      Pattern.compile("-agentlib:jdwp|-Xrunjdwp|-Dcom\\.sun\\.management\\.|-XX:StartFlightRec");

  private static final int REASON_LINES = 3;

  private final List<String> heldBack = new ArrayList<>();
  private final Child child;
  private boolean started;

  SecondJvm(String transport, Placement placement, List<String> extraFlags) {
    List<String> command = new ArrayList<>(placement.secondPrefix());
    command.addAll(javaCommand(extraFlags));
    command.addAll(List.of(SecondNode.class.getName(), transport, placement.secondHost()));
    child = Child.start(command, this::onLine);
  }

  /** Starts a JVM like this one, when a class and its arguments are added. */
  static List<String> javaCommand(List<String> extraFlags) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> !EXCLUSIVE_FLAG.matcher(flag).lookingAt())
        .forEach(command::add);
    command.addAll(extraFlags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return command;
  }

  Child process() {
    return child;
  }

  /** Completes if the JVM exits of its own accord. */
  CompletionStage<RunFailure> lost() {
    return child.exit().thenApply(this::failure);
  }

  synchronized void onStarted() {
    started = true;
    heldBack.forEach(this::onLine);
    heldBack.clear();
  }

  @Override
  public void close() {
    child.close();
  }

  private synchronized void onLine(String line) {
    if (started) {
      System.err.println("second JVM: " + line);
    } else {
      heldBack.add(line);
    }
  }

  private synchronized RunFailure failure(int status) {
    if (started) {
      return new RunFailure("the second JVM exited with status " + status);
    }
    List<String> said =
        heldBack.stream().filter(line -> !line.isBlank() && !line.startsWith("\t")).toList();
    List<String> last = said.subList(Math.max(0, said.size() - REASON_LINES), said.size());
    return new RunFailure(
        "the second JVM did not start (status %d): %s"
            .formatted(status, last.isEmpty() ? "it gave no reason" : String.join("; ", last)));
  }
}
