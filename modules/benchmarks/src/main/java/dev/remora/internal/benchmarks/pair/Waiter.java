package dev.remora.internal.benchmarks.pair;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Waits for stages, but never past the loss of the second JVM. */
public final class Waiter {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final long SLOWEST_BYTES_PER_SECOND = 1 << 20;

  private final CompletableFuture<RunFailure> lost;

  public Waiter(CompletionStage<RunFailure> lost) {
    this.lost = lost.toCompletableFuture();
  }

  /** A time-out for work on that many bytes that even an emulated machine meets. */
  static Duration patienceFor(long bytes) {
    return PATIENCE.plusSeconds(bytes / SLOWEST_BYTES_PER_SECOND);
  }

  public <T> T await(CompletionStage<T> stage) {
    CompletableFuture<T> future = stage.toCompletableFuture();
    try {
      CompletableFuture.anyOf(future, lost).join();
    } catch (CompletionException e) {
      throw lost.getNow(new RunFailure(RunFailure.describe(e), e));
    }
    if (!future.isDone()) {
      throw lost.join();
    }
    return future.join();
  }

  public void await(CompletionStage<?> stage, Duration timeout, String whatIfLate) {
    CompletableFuture<Boolean> inTime = stage.toCompletableFuture().thenApply(_ -> true);
    if (!await(inTime.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS))) {
      throw new RunFailure(whatIfLate + " within " + timeout.toSeconds() + " s");
    }
  }
}
