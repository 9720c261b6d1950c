package dev.remora.internal.runtime;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/** Small things that {@link CompletableFuture} lacks. */
public final class Stages {
  private Stages() {}

  public static CompletableFuture<Done> done() {
    return CompletableFuture.completedFuture(Done.done());
  }

  /** Ends when all have ended, and fails if any did. */
  public static CompletableFuture<Done> all(Collection<? extends CompletableFuture<?>> stages) {
    return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> Done.done());
  }
}
