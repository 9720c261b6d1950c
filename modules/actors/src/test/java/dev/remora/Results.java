package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Waits for stages, and checks how they end. */
public final class Results {
  /** Long enough for an emulated machine. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  private Results() {}

  public static <T> T get(CompletionStage<T> stage) {
    return stage
        .toCompletableFuture()
        .copy()
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  public static RdmaResult resultOf(CompletionStage<RdmaResult.Completed> stage) {
    return get(
        stage.handle(
            (done, thrown) -> thrown == null ? done : RdmaException.from(thrown).failure()));
  }

  public static RdmaResult.Failed failure(CompletionStage<?> stage, Reason reason) {
    Throwable thrown = get(stage.handle((_, failure) -> failure));
    assertThat(thrown).as("what the stage failed with").isNotNull();
    RdmaResult.Failed failed = RdmaException.from(thrown).failure();
    assertThat(failed.reason()).as("%s", failed).isEqualTo(reason);
    return failed;
  }

  /** The message of a failure that changed nothing. */
  public static String refusal(CompletionStage<?> stage, Reason reason) {
    RdmaResult.Failed failed = failure(stage, reason);
    assertThat(failed.outcome()).as("%s", failed).isEqualTo(Outcome.NOT_APPLIED);
    return failed.message();
  }

  public static RdmaRegion filled(Rdma rdma, long size, long seed) {
    RdmaRegion region = get(rdma.allocate(size));
    Bytes.fill(region.segment(), seed);
    return region;
  }
}
