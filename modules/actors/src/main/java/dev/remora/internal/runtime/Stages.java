package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.TransportException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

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

  /** The action's stage, or one that has failed with the refusal that the action throws. */
  public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> action) {
    var stage = new CompletableFuture<T>();
    answer(stage, action);
    return stage;
  }

  /** Sends an actor a message that holds a new reply, and returns that reply. */
  public static <M, T> CompletableFuture<T> ask(
      ActorRef<M> actor, Function<CompletableFuture<T>, M> message) {
    var reply = new CompletableFuture<T>();
    actor.tell(message.apply(reply));
    return reply;
  }

  /** Ends when all have ended, and fails if any did. */
  public static CompletableFuture<Done> all(Collection<? extends CompletableFuture<?>> stages) {
    return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> Done.done());
  }
}
