package dev.remora.internal.benchmarks.baseline;

import com.typesafe.config.Config;
import dev.remora.internal.benchmarks.pair.Child;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs {@code ib_write_bw} or {@code ib_read_bw} against a server of its own, on loopback. */
final class Perftest implements Baseline {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int TIMED_OUT = Integer.MIN_VALUE;
  private static final int FEWEST_ITERATIONS = 5;
  private static final int MOST_ITERATIONS = 100_000_000;

  private final String name;
  private final List<String> command;

  Perftest(String name, List<String> command) {
    this.name = name;
    this.command = command;
  }

  /** On the port that Remora uses, with its size and depth. */
  static Perftest of(Operation operation, long size, int window, Config verbs) {
    String name = operation == Operation.PUT ? "ib_write_bw" : "ib_read_bw";
    if (!isOnPath(name)) {
      throw new RunFailure(name + " is not on the PATH; install the perftest package");
    }
    NicPort port = NicPort.choose(Path.of("/sys/class/infiniband"), verbs);
    int depth = Math.min(window, verbs.getInt("send-queue-depth"));
    List<String> command = new ArrayList<>();
    command.addAll(List.of(name, "-d", port.device(), "-i", "" + port.number()));
    port.gidIndex().ifPresent(index -> command.addAll(List.of("-x", "" + index)));
    command.addAll(List.of("-s", "" + size, "-t", "" + depth, "-F", "-N"));
    if (operation == Operation.GET) {
      command.addAll(List.of("-o", verbs.getString("max-outstanding-reads")));
    }
    return new Perftest(name, command);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String detail() {
    return String.join(" ", command);
  }

  @Override
  public double bytesPerSecond(long operations) {
    int iterations = Math.clamp(operations, FEWEST_ITERATIONS, MOST_ITERATIONS);
    List<String> serve = with(command, "-n", "" + iterations, "-p", "" + freePort());
    List<String> serverSaid = new CopyOnWriteArrayList<>();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try (Child server = Child.start(serve, serverSaid::add)) {
      CompletableFuture<Integer> serverExit = server.exit().toCompletableFuture();
      // The server takes the first connection for its client's, so only a client can find out
      // whether it listens yet.
      while (!serverExit.isDone()) {
        List<String> said = new CopyOnWriteArrayList<>();
        int status = run(with(serve, "127.0.0.1"), said, deadline);
        if (status == 0) {
          return PerftestOutput.bytesPerSecond(said);
        }
        if (!PerftestOutput.foundNoServer(said)) {
          throw failure(status, said);
        }
      }
      throw failure(serverExit.join(), serverSaid);
    }
  }

  @Override
  public void close() {}

  private int run(List<String> client, List<String> said, long deadlineNanos) {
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
    return new RunFailure(
        name + " exited with status " + status + ": " + PerftestOutput.lastWords(said));
  }

  private static List<String> with(List<String> command, String... more) {
    return Stream.concat(command.stream(), Stream.of(more)).toList();
  }

  private static boolean isOnPath(String program) {
    String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
    return Stream.of(path.split(File.pathSeparator, -1))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  private static int freePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new RunFailure("found no free port: " + e.getMessage(), e);
    }
  }
}
