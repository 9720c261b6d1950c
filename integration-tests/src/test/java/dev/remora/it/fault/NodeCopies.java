package dev.remora.it.fault;

import static java.util.concurrent.CompletableFuture.completedStage;
import static java.util.concurrent.CompletableFuture.delayedExecutor;

import dev.remora.Rdma;
import dev.remora.RdmaException;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A node's publications and fetches, and what they leave behind. */
final class NodeCopies {
  private static final Duration CLEAN_UP = Pace.seconds(10);

  private final Rdma rdma;
  private final MeterRegistry meters;
  private final Map<RdmaPublication, Queue<RdmaRegion>> copies = new ConcurrentHashMap<>();
  private final long bytesAtStart;

  /** The regions that the node has now stay to its end. */
  NodeCopies(Rdma rdma, MeterRegistry meters) {
    this.rdma = rdma;
    this.meters = meters;
    bytesAtStart = bytesInUse();
  }

  CompletionStage<String> perform(String verb, Words words) {
    return switch (verb) {
      case "publish" ->
          orFailure(rdma.publish(words.buffer()).thenApply(it -> "COMPLETED " + Words.of(it)));
      case "fetch" -> orFailure(fetch(words.publication()));
      case "fetch-into" ->
          orFailure(rdma.fetch(words.publication(), words.buffer()).thenApply(NodeMain::describe));
      case "withdraw" -> orFailure(rdma.withdraw(words.publication()).thenApply(_ -> "COMPLETED"));
      case "release-copies" -> release(words.publication());
      case "served" -> awaitNone(() -> served() == 0);
      case "kept" -> awaitNone(() -> served() == 0 && bytesInUse() == bytesAtStart);
      default -> throw new IllegalArgumentException(verb);
    };
  }

  /** Answers with the copy's size and checksum, and keeps the copy. */
  private CompletionStage<String> fetch(RdmaPublication publication) {
    return rdma.fetch(publication)
        .thenApply(
            copy -> {
              copies.computeIfAbsent(publication, _ -> new ConcurrentLinkedQueue<>()).add(copy);
              long size = copy.segment().byteSize();
              return "COMPLETED region %d %d"
                  .formatted(size, Contents.checksum(copy.segment(), 0, 0, 0, size));
            });
  }

  private CompletionStage<String> release(RdmaPublication publication) {
    Queue<RdmaRegion> kept = copies.remove(publication);
    return CompletableFuture.allOf(
            (kept == null ? List.<RdmaRegion>of() : kept)
                .stream()
                    .map(it -> it.release().toCompletableFuture())
                    .toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> "");
  }

  private static CompletionStage<String> orFailure(CompletionStage<String> stage) {
    return stage.exceptionally(thrown -> NodeMain.describe(RdmaException.from(thrown).failure()));
  }

  private CompletionStage<String> awaitNone(BooleanSupplier isClean) {
    return awaitNone(isClean, System.nanoTime() + CLEAN_UP.toNanos());
  }

  private CompletionStage<String> awaitNone(BooleanSupplier isClean, long deadlineNanos) {
    if (isClean.getAsBoolean()) {
      return completedStage("none");
    }
    if (System.nanoTime() - deadlineNanos > 0) {
      return completedStage(
          "%d copies served, %d more bytes pinned than at the start"
              .formatted(served(), bytesInUse() - bytesAtStart));
    }
    return completedStage("")
        .thenComposeAsync(
            _ -> awaitNone(isClean, deadlineNanos), delayedExecutor(20, TimeUnit.MILLISECONDS));
  }

  private long served() {
    return gauge("remora.broadcast.copies");
  }

  /** Scratch memory counts until it is back in the pool. */
  private long bytesInUse() {
    return gauge("remora.pinned") - gauge("remora.pool.idle");
  }

  private long gauge(String name) {
    return (long) meters.get(name).gauge().value();
  }
}
