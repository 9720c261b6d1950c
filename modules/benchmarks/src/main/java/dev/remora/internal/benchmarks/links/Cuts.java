package dev.remora.internal.benchmarks.links;

import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** Cuts one of two links in the middle of a transfer, and watches the bytes that complete. */
final class Cuts {
  /** The operation that is cut, and one that starts while the link is still cut. */
  static final int OPERATIONS = 2;

  /** The share of the surviving link's payload rate that counts as its full rate. */
  static final double FULL_SHARE = 0.9;

  private static final long LATER_BYTES = 16 << 20;
  private static final long SAMPLE_NANOS = 1_000_000;
  private static final Duration LONGEST_RETURN = Duration.ofSeconds(30);

  /** What one cut did. {@code untilFullRate} is empty if that rate never came. */
  record Outcome(
      List<String> failures,
      Duration longestStall,
      Optional<Duration> untilFullRate,
      double meanRate) {}

  private final Network network;
  private final NodePair nodes;
  private final MeterRegistry meters;
  private final Mover large;
  private final Mover later;

  Cuts(Network network, NodePair nodes, MeterRegistry meters, Mover large) {
    this.network = network;
    this.nodes = nodes;
    this.meters = meters;
    this.large = large;
    later = new Mover(nodes, LATER_BYTES);
  }

  /** Returns with the link mended. Throws if an operation has completed with wrong bytes. */
  Outcome cut(int link, Operation operation, double survivorBytesPerSecond) {
    large.prepare(operation);
    awaitBothInUse(operation);
    later.prepare(operation);
    long before = transferred();
    var progress = new Progress(System.nanoTime());
    CompletableFuture<?> moving = large.start(operation);
    follow(moving, progress, before, Mover.BYTES / 4);
    long cutNanos = System.nanoTime();
    // Starting the commands takes a while, during which the sampling must go on.
    CompletableFuture<Void> cutting = CompletableFuture.runAsync(() -> network.cut(link));
    follow(moving, progress, before, Long.MAX_VALUE);
    long endNanos = System.nanoTime();
    nodes.await(cutting);

    Optional<String> largeFailure = failureOf(moving);
    long onCutLink = transferredOn(link);
    Optional<String> laterFailure = failureOf(later.start(operation));
    if (transferredOn(link) != onCutLink) {
      throw new RunFailure("link " + link + " has carried bytes while it was cut");
    }
    network.mend(link);

    List<String> failures = new ArrayList<>();
    largeFailure.ifPresentOrElse(failures::add, large::check);
    laterFailure.ifPresentOrElse(failures::add, later::check);
    return new Outcome(
        failures,
        progress.longestStall(cutNanos, endNanos),
        progress.timeUntilRate(cutNanos, endNanos, FULL_SHARE * survivorBytesPerSecond),
        progress.meanRate(cutNanos, endNanos));
  }

  /** A path that has failed is tried again only while there is work. */
  private void awaitBothInUse(Operation operation) {
    long deadline = System.nanoTime() + LONGEST_RETURN.toNanos();
    while (System.nanoTime() - deadline < 0) {
      long first = transferredOn(0);
      long second = transferredOn(1);
      nodes.await(later.start(operation));
      if (Math.min(transferredOn(0) - first, transferredOn(1) - second) >= LATER_BYTES / 4) {
        return;
      }
    }
    throw new RunFailure(
        "the two links did not share a transfer within %d s: %s"
            .formatted(LONGEST_RETURN.toSeconds(), nodes.await(nodes.rdma().connections())));
  }

  private void follow(CompletableFuture<?> moving, Progress progress, long before, long until) {
    for (long bytes = 0; bytes < until && !moving.isDone(); ) {
      LockSupport.parkNanos(SAMPLE_NANOS);
      bytes = transferred() - before;
      progress.add(System.nanoTime(), bytes);
    }
  }

  private static Optional<String> failureOf(CompletableFuture<?> operation) {
    try {
      operation.join();
      return Optional.empty();
    } catch (CompletionException e) {
      return Optional.of(RunFailure.describe(e));
    }
  }

  private long transferred() {
    return transferredOn(0) + transferredOn(1);
  }

  private long transferredOn(int path) {
    return (long)
        meters.find("remora.paths.transferred").tag("path", "" + path).functionCounters().stream()
            .mapToDouble(FunctionCounter::count)
            .sum();
  }
}
