package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.Child;
import dev.remora.internal.benchmarks.pair.Placement;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A program that is its own server, and its own client when given an address. */
final class ServedProgram {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int TIMED_OUT = Integer.MIN_VALUE;
  private static final int LAST_LINES = 2;

  private final String name;
  private final List<String> command;
  private final String noServer;
  private final Placement placement;

  /** {@code noServer} is what the client says when nobody listens yet. */
  ServedProgram(String name, List<String> command, String noServer) {
    this(name, command, noServer, Placement.LOOPBACK);
  }

  /** The server runs where the second node would. */
  ServedProgram(String name, List<String> command, String noServer, Placement placement) {
    this.placement = placement;
    this.name = name;
    this.command = command;
    this.noServer = noServer;
  }

  static void requireOnPath(String program, String fix) {
    String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
    if (Stream.of(path.split(File.pathSeparator, -1))
        .noneMatch(folder -> Files.isExecutable(Path.of(folder, program)))) {
      throw new RunFailure(program + " is not on the PATH; " + fix);
    }
  }

  /** Where the reason of a failure is. */
  static String lastWords(List<String> lines) {
    List<String> words =
        lines.stream().filter(line -> !line.matches("[-*\\s]*")).map(String::strip).toList();
    return String.join("; ", words.subList(Math.max(0, words.size() - LAST_LINES), words.size()));
  }

  /** Runs both with more flags, and returns what the client said. */
  List<String> run(String... flags) {
    List<String> serve = with(with(command, flags), "-p", "" + freePort());
    List<String> serverSaid = new CopyOnWriteArrayList<>();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    List<String> placed = Stream.concat(placement.secondPrefix().stream(), serve.stream()).toList();
    try (Child server = Child.start(placed, serverSaid::add)) {
      CompletableFuture<Integer> serverExit = server.exit().toCompletableFuture();
      // The server takes the first connection for its client's, so only a client can find out
      // whether it listens yet.
      while (!serverExit.isDone()) {
        List<String> said = new CopyOnWriteArrayList<>();
        int status = runClient(with(serve, placement.secondHost()), said, deadline);
        if (status == 0) {
          return said;
        }
        if (said.stream().noneMatch(line -> line.contains(noServer))) {
          throw failure(status, said);
        }
      }
      throw failure(serverExit.join(), serverSaid);
    }
  }

  private int runClient(List<String> client, List<String> said, long deadlineNanos) {
    try (Child child = Child.start(client, said::add)) {
      long left = deadlineNanos - System.nanoTime();
      int status =
          child
              .exit()
              .toCompletableFuture()
              .completeOnTimeout(TIMED_OUT, left, TimeUnit.NANOSECONDS)
              .join();
      if (status == TIMED_OUT) {
        throw new RunFailure(name + " did not finish within " + PATIENCE.toSeconds() + " s");
      }
      return status;
    }
  }

  private RunFailure failure(int status, List<String> said) {
    return new RunFailure(name + " exited with status " + status + ": " + lastWords(said));
  }

  private static List<String> with(List<String> command, String... more) {
    return Stream.concat(command.stream(), Stream.of(more)).toList();
  }

  private static int freePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new RunFailure("found no free port: " + e.getMessage(), e);
    }
  }
}
