package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.pekko.ArteryFlush;
import dev.remora.internal.remoting.pekko.Contact;
import org.apache.pekko.actor.ActorRefFactory;
import org.apache.pekko.actor.DeadLetterSuppression;

/**
 * A route's wait until Artery has delivered what it was given. It lives inside a {@link
 * RouteActor}.
 */
final class Flushes {
  /** Comes from the flush with that number. */
  record Flushed(long number) implements DeadLetterSuppression {}

  private final ActorRefFactory parent;
  private final Contact contact;
  private long started;

  /** The first flush that began after Artery got its last message, or zero if none is awaited. */
  private long awaited;

  private int ticks;

  Flushes(ActorRefFactory parent, Contact contact) {
    this.parent = parent;
    this.contact = contact;
  }

  boolean isAwaited() {
    return awaited != 0;
  }

  void await() {
    repeat();
    awaited = started;
    ticks = 0;
  }

  /** Starts a further flush, because one may be lost. The earlier ones still count. */
  void repeat() {
    parent.actorOf(
        ArteryFlush.props(contact, new Flushed(++started))
            .withDispatcher(RemotingActor.DISPATCHER));
  }

  boolean isEndedBy(Flushed flushed) {
    return isAwaited() && flushed.number >= awaited;
  }

  void stopWaiting() {
    awaited = 0;
  }

  /** Counts a tick. Returns true once for each {@link Tick#RETRY} of waiting. */
  boolean checkOverdue() {
    return isAwaited() && ++ticks % Tick.RETRY == 0;
  }
}
