package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.TransportException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;

/** Helpers for {@link CompletableFuture}. */
public final class Stages {
  private Stages() {}

  public static CompletableFuture<Done> done() {
    return CompletableFuture.completedFuture(Done.done());
  }

  /**
   * Completes {@code reply} as the action's stage does, or with the refusal that the action throws.
   */
  public static <T> void answer(CompletableFuture<T> reply, Supplier<CompletableFuture<T>> action) {
    try {
      var _ =
          action
              .get()
              .whenComplete(
                  (value, thrown) -> {
                    if (thrown == null) {
                      reply.complete(value);
                    } else {
                      reply.completeExceptionally(thrown);
                    }
                  });
    } catch (TransportException refusal) {
      reply.completeExceptionally(refusal);
    }
  }

  /** Ends when all have ended, and fails if any did. */
  public static CompletableFuture<Done> all(Collection<? extends CompletableFuture<?>> stages) {
    return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> Done.done());
  }
}
