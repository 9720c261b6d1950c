package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.lane.Barrier;
import dev.remora.internal.remoting.lane.Outbox;
import dev.remora.internal.remoting.lane.Outgoing;
import dev.remora.internal.remoting.pekko.Contact;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** The way to another node, as senders see it. Thread-safe. */
public final class Route {
  /** Is replaced when the node restarts. */
  volatile Contact contact;

  /** The outbox's last place before the newest restart became known. */
  volatile long lastBeforeRestart;

  final Outbox outbox;

  /** Whether the route's actor waits for something, and so needs its time counted. */
  volatile boolean wantsTicks = true;

  /** Whether a message has been sent since the route's actor last cleared this. */
  volatile boolean used;

  private final RouteServices services;
  private volatile boolean retired;

  Route(RouteServices services, Contact contact) {
    this.services = services;
    this.contact = contact;
    outbox = new Outbox(services.budget());
  }

  public void send(Object message, @Nullable ActorRef sender, ActorRef recipient) {
    Outgoing outgoing = null;
    while (!outbox.tryEnterBypass()) {
      outgoing =
          outgoing != null
              ? outgoing
              : services.sending().get().prepare(message, sender, recipient);
      if (outgoing == null || tryQueue(outgoing)) {
        return;
      }
    }
    try {
      services.bypass(message, sender, recipient);
    } finally {
      outbox.leaveBypass();
    }
  }

  /** Runs an action once all earlier messages have been delivered, dropped or given to Artery. */
  public void afterEarlierMessages(Runnable action) {
    if (outbox.offer(new Barrier(action)) == Outbox.Admission.BYPASSED) {
      action.run();
    }
  }

  /** False for good once the node has gone. Later messages go over Artery or a new route. */
  boolean isAlive() {
    return !retired && (contact.isCurrent() || tryFollowRestart());
  }

  void retire() {
    retired = true;
  }

  /**
   * The messages that wait may be meant for the new incarnation, as Artery's would reach it too.
   */
  private synchronized boolean tryFollowRestart() {
    if (!retired && !contact.isCurrent()) {
      Contact next = outbox.isBypassed() ? null : contact.successor();
      if (next == null) {
        retired = true;
      } else {
        lastBeforeRestart = outbox.lastPlace();
        contact = next;
        wantsTicks = true;
      }
    }
    return !retired;
  }

  /** Returns false if the bypass has started meanwhile. */
  private boolean tryQueue(Outgoing message) {
    Outbox.Admission admission = outbox.offer(message);
    if (admission == Outbox.Admission.FULL) {
      services.sending().get().drops().queueFull(message);
    }
    return admission != Outbox.Admission.BYPASSED;
  }
}
