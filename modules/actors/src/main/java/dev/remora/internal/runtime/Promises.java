package dev.remora.internal.runtime;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaException;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.TransportException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Hands outcomes to users: on a thread that their code may hold, and with public exceptions. */
public record Promises(Executor executor) {
  public static <T> CompletionStage<T> failed(TransportException failure) {
    return CompletableFuture.failedFuture(publish(failure));
  }

  /** A user's view of an internal stage. */
  public <T> CompletionStage<T> of(CompletableFuture<T> internal) {
    var promise = new CompletableFuture<T>();
    Executor on = internal.isDone() ? Runnable::run : executor;
    var _ =
        internal.whenCompleteAsync(
            (value, thrown) -> {
              if (thrown == null) {
                promise.complete(value);
              } else {
                promise.completeExceptionally(publish(TransportException.from(thrown)));
              }
            },
            on);
    return promise;
  }

  /** Completes an operation's stage with its result. */
  public void settle(CompletableFuture<RdmaResult.Completed> promise, RdmaResult result) {
    executor.execute(
        () -> {
          switch (result) {
            case RdmaResult.Completed completed -> promise.complete(completed);
            case RdmaResult.Failed failed ->
                promise.completeExceptionally(VALUES.exception(failed, null));
          }
        });
  }

  private static RdmaException publish(TransportException failure) {
    return VALUES.exception(
        VALUES.failed(0, failure.fault(), false, failure.getMessage()), failure.getCause());
  }
}
