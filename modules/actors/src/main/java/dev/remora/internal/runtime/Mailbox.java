package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/**
 * Lets an actor go on with a step of its own after a future or a delay, as {@code pipeToSelf} does.
 * The actions run inside the actor, so they may touch its state. Other actors send it records
 * instead.
 */
public record Mailbox(ActorRef<Object> actor, Clock clock) implements Executor {
  record Continuation(Runnable action) implements DeadLetterSuppression {}

  /** The context must be that of an {@link Actor}. */
  public static Mailbox of(ActorContext<?> context, Clock clock) {
    return new Mailbox(context.getSelf().unsafeUpcast(), clock);
  }

  @Override
  public void execute(Runnable action) {
    actor.tell(new Continuation(action));
  }

  /** Runs {@code action} after a delay of at most some months. */
  public Cancellable after(Duration delay, Runnable action) {
    return clock.schedule(delay, () -> execute(action));
  }

  /** Hands the outcome of {@code stage} to one of two actions. */
  public <T extends @Nullable Object> void whenDone(
      CompletionStage<T> stage, Consumer<T> onValue, Consumer<TransportException> onFailure) {
    var _ =
        stage.whenComplete(
            (value, thrown) ->
                execute(
                    thrown == null
                        ? () -> onValue.accept(value)
                        : () -> onFailure.accept(TransportException.from(thrown))));
  }

  /** Runs {@code action} once {@code stage} has ended, in whichever way. */
  public <T extends @Nullable Object> void whenDone(CompletionStage<T> stage, Runnable action) {
    whenDone(stage, _ -> action.run(), _ -> action.run());
  }
}
