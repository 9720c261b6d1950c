package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;

/** Runs code inside one actor, as a message, so that it may touch that actor's state. */
public interface Mailbox extends Executor {
  /** Runs {@code action} inside the actor after a delay of at most some months. */
  Cancellable after(Duration delay, Runnable action);

  /** Hands the outcome of {@code stage} to one of two actions, inside the actor. */
  default <T extends @Nullable Object> void whenDone(
      CompletionStage<T> stage, Consumer<T> onValue, Consumer<TransportException> onFailure) {
    stage.whenComplete(
        (value, thrown) ->
            execute(
                thrown == null
                    ? () -> onValue.accept(value)
                    : () -> onFailure.accept(TransportException.from(thrown))));
  }

  /** Runs {@code action} inside the actor once {@code stage} has ended, in whichever way. */
  default <T extends @Nullable Object> void whenDone(CompletionStage<T> stage, Runnable action) {
    whenDone(stage, _ -> action.run(), _ -> action.run());
  }
}
