package dev.remora.internal.runtime;

import dev.remora.RdmaException;
import dev.remora.RdmaInternals;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.base.TransportException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands outcomes to users: on a thread that their code may hold, and with public exceptions.
 * Thread-safe.
 */
public final class Promises {
  private final Executor executor;
  private final Set<Consumer<Throwable>> unanswered = ConcurrentHashMap.newKeySet();
  private volatile @Nullable TransportException refusal;

  public Promises(Executor executor) {
    this.executor = executor;
  }

  /** Sends a request with a reply that ends even if the actor that gets it has stopped. */
  public <T> CompletionStage<T> ask(Consumer<CompletableFuture<T>> send) {
    return ask(send, _ -> {});
  }

  /**
   * As the other, for a reply that holds a resource. {@code giveBack} gets a reply that no user
   * will see, because its future was cancelled or timed out.
   */
  public <T> CompletionStage<T> ask(Consumer<CompletableFuture<T>> send, Consumer<T> giveBack) {
    var reply = new CompletableFuture<T>();
    Consumer<Throwable> fail = reply::completeExceptionally;
    unanswered.add(fail);
    var _ = reply.whenComplete((_, _) -> unanswered.remove(fail));
    TransportException refused = refusal;
    if (refused == null) {
      send.accept(reply);
    } else {
      reply.completeExceptionally(refused);
    }
    return of(reply, giveBack);
  }

  /** Fails all requests that are open or still to come. */
  public void refuseAll(TransportException why) {
    refusal = why;
    unanswered.forEach(fail -> fail.accept(why));
  }

  /** A user's view of an internal stage. */
  public <T> CompletionStage<T> of(CompletableFuture<T> internal) {
    return of(internal, _ -> {});
  }

  private <T> CompletionStage<T> of(CompletableFuture<T> internal, Consumer<T> giveBack) {
    var promise = new CompletableFuture<T>();
    Executor on = internal.isDone() ? Runnable::run : executor;
    var _ =
        internal.whenCompleteAsync(
            (value, thrown) -> {
              if (thrown != null) {
                promise.completeExceptionally(publish(thrown));
              } else if (!promise.complete(value)) {
                giveBack.accept(value);
              }
            },
            on);
    return promise;
  }

  /** Completes an operation's stage with its result. */
  public void settle(CompletableFuture<RdmaResult.Completed> promise, RdmaResult result) {
    executor.execute(() -> complete(promise, result));
  }

  /** As {@link #settle}, on this thread. */
  public static void complete(CompletableFuture<RdmaResult.Completed> promise, RdmaResult result) {
    switch (result) {
      case RdmaResult.Completed completed -> promise.complete(completed);
      case RdmaResult.Failed failed ->
          promise.completeExceptionally(RdmaInternals.exception(failed, null));
    }
  }

  private static RdmaException publish(Throwable thrown) {
    TransportException failure = TransportException.from(thrown);
    if (failure.getCause() instanceof RdmaException already) {
      return already;
    }
    return RdmaInternals.exception(Failures.refused(failure), failure.getCause());
  }
}
