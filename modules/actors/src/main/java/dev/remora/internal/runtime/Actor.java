package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ExtensibleBehavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.Signal;
import org.apache.pekko.actor.typed.TypedActorContext;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The base of Remora's actors.
 *
 * <p>They own native objects and owe results, which a restart would forget. So an exception in a
 * handler does not restart them: they keep their state, and {@link #onCrash} fails what it affects.
 *
 * @param <T> the actor's messages
 */
public abstract class Actor<T> extends ExtensibleBehavior<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Actor.class);

  protected final ActorContext<T> context;
  protected final Mailbox mailbox;
  private boolean stopped;

  protected Actor(ActorContext<T> context) {
    this.context = context;
    this.mailbox = mailboxOf(context.getSystem(), context.getSelf().unsafeUpcast());
  }

  /** The mailbox of an actor that extends this class. */
  public static Mailbox mailboxOf(ActorSystem<?> system, ActorRef<Object> actor) {
    return new Mailbox() {
      @Override
      public void execute(Runnable action) {
        actor.tell(new Continuation(action));
      }

      @Override
      public Cancellable after(Duration delay, Runnable action) {
        return system
            .scheduler()
            .scheduleOnce(delay, () -> execute(action), system.executionContext());
      }
    };
  }

  protected abstract void onMessage(T message);

  /** A handler threw. {@code message} is what it was handling, if that was one of the actor's. */
  protected void onCrash(@Nullable T message, TransportException failure) {}

  /** The actor has stopped, perhaps with its system and without notice. */
  protected void onStop() {}

  /**
   * Makes an action that sends this actor a message once the other actors that wait for its thread
   * have had their turn. A plain message to itself would keep the thread for hundreds of polls.
   */
  protected final Runnable afterOthers(T message) {
    ActorRef<T> self = context.getSelf();
    Executor dispatcher = context.getExecutionContext();
    Runnable send = () -> self.tell(message);
    return () -> dispatcher.execute(send);
  }

  /** Stops the actor after the present message. */
  protected final void stop() {
    stopped = true;
  }

  @Override
  public final Behavior<T> receive(TypedActorContext<T> unused, T message) {
    try {
      if (message instanceof Continuation(Runnable action)) {
        action.run();
      } else {
        onMessage(message);
      }
    } catch (RuntimeException | AssertionError e) {
      LOG.error("{} crashed. It fails the affected work and serves on.", context.getSelf(), e);
      var failure =
          new TransportException(Fault.TRANSPORT_ERROR, "one of Remora's actors crashed: " + e, e);
      if (message instanceof Asking asking) {
        asking.reply().completeExceptionally(failure);
      }
      onCrash(message instanceof Continuation ? null : message, failure);
    }
    return stopped ? Behaviors.stopped() : Behaviors.same();
  }

  @Override
  public final Behavior<T> receiveSignal(TypedActorContext<T> unused, Signal signal) {
    if (signal instanceof PostStop) {
      onStop();
    }
    return Behaviors.same();
  }

  private record Continuation(Runnable action) implements DeadLetterSuppression {}
}
