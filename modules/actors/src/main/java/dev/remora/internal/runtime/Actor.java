package dev.remora.internal.runtime;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;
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
  protected final Clock clock;
  protected final Mailbox mailbox;
  private boolean stopped;

  protected Actor(ActorContext<T> context, Clock clock) {
    this.context = context;
    this.clock = clock;
    mailbox = Mailbox.of(context, clock);
  }

  /** The failure of the work that an exception in an actor has affected. */
  protected static TransportException crashed(Throwable thrown) {
    return new TransportException(
        Fault.TRANSPORT_ERROR, "one of Remora's actors crashed: " + thrown, thrown);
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

  /** Sends this actor a message after a delay of at most some months. */
  protected final Cancellable tellAfter(Duration delay, T message) {
    ActorRef<T> self = context.getSelf();
    return clock.schedule(delay, () -> self.tell(message));
  }

  /** Stops the actor after the present message. */
  protected final void stop() {
    stopped = true;
  }

  @Override
  public final Behavior<T> receive(TypedActorContext<T> unused, T message) {
    try {
      if (message instanceof Mailbox.Continuation(Runnable action)) {
        action.run();
      } else {
        onMessage(message);
      }
    } catch (RuntimeException | AssertionError e) {
      LOG.error("{} crashed. It fails the affected work and serves on.", context.getSelf(), e);
      TransportException failure = crashed(e);
      if (message instanceof Asking asking) {
        asking.reply().completeExceptionally(failure);
      }
      onCrash(message instanceof Mailbox.Continuation ? null : message, failure);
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
}
