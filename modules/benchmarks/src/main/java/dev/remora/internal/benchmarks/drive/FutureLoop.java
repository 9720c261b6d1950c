package dev.remora.internal.benchmarks.drive;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/**
 * Keeps a window of futures in flight from the calling thread, and joins them in their order.
 *
 * <p>An operation may cost no more than two clock reads, so only every n-th one is timed. The rate
 * of the round before decides n.
 */
public final class FutureLoop {
  private static final double SECONDS_BETWEEN_SAMPLES = 10e-6;
  private static final long NOT_TIMED = -1;

  private final Supplier<CompletionStage<?>> call;
  private final CompletableFuture<?>[] inFlight;

  /** Counted from the start of the round. */
  private final long[] sentNanos;

  private int stride = 1;

  public FutureLoop(Supplier<CompletionStage<?>> call, int window) {
    this.call = call;
    inFlight = new CompletableFuture<?>[window];
    sentNanos = new long[window];
  }

  /** Runs at least one window. Throws a {@code CompletionException} at the first failure. */
  public Round run(Duration time) {
    Histogram latencies = Round.newLatencies();
    int window = inFlight.length;
    long roundNanos = time.toNanos();
    long start = System.nanoTime();
    long sent = 0;
    int place = 0;
    for (int untilSample = 0; ; untilSample--) {
      long now = NOT_TIMED;
      if (untilSample == 0) {
        untilSample = stride;
        now = System.nanoTime() - start;
        if (now >= roundNanos && sent >= window) {
          break;
        }
      }
      sentNanos[place] = now;
      inFlight[place] = call.get().toCompletableFuture();
      place = place + 1 == window ? 0 : place + 1;
      if (++sent >= window) {
        join(place, start, latencies);
      }
    }
    for (int i = 1; i < window; i++) {
      join((place + i) % window, start, latencies);
    }
    var round = new Round(sent, System.nanoTime() - start, latencies);
    // Odd, so that the samples do not keep step with what happens to every 2^k-th operation.
    stride = (int) (round.perSecond() * SECONDS_BETWEEN_SAMPLES) | 1;
    return round;
  }

  private void join(int place, long start, Histogram latencies) {
    inFlight[place].join();
    if (sentNanos[place] != NOT_TIMED) {
      latencies.recordValue(System.nanoTime() - start - sentNanos[place]);
    }
  }
}
