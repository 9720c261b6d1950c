package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.TransportException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;

/** Small things that {@link CompletableFuture} lacks. */
public final class Stages {
  private Stages() {}

  public static CompletableFuture<Done> done() {
    return CompletableFuture.completedFuture(Done.done());
  }

  /** Gives {@code reply} the outcome of some work, also if that is refused at once. */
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
