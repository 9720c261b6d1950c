package dev.remora.internal.benchmarks.broadcast;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * The source's bytes on their way to receivers.
 *
 * @param endNanos for each receiver, when the source's node heard that it has all bytes
 * @param publishing how much of the time went to {@code publish}
 * @param cleanUp completes when the source may be changed
 */
record Delivery(
    long startNanos,
    Map<Integer, CompletableFuture<Long>> endNanos,
    Duration publishing,
    Supplier<CompletionStage<?>> cleanUp) {

  /** Waits for those receivers, and returns the seconds that the last has taken. */
  double secondsFor(Group group, List<Integer> receivers) {
    long last = startNanos;
    for (int receiver : receivers) {
      try {
        last =
            Math.max(
                last,
                group.regionsOf(receiver).nodes().await(requireNonNull(endNanos.get(receiver))));
      } catch (RunFailure e) {
        throw new RunFailure("receiver " + receiver + ": " + e.getMessage(), e);
      }
    }
    return (last - startNanos) / 1e9;
  }

  void finish(Group group) {
    group.await(cleanUp.get());
  }
}
