package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.lane.Barrier;
import dev.remora.internal.remoting.lane.Outbox;
import dev.remora.internal.remoting.lane.Outgoing;
import dev.remora.internal.remoting.pekko.Contact;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** The way to one incarnation of another node, as senders see it. Thread-safe. */
public final class Route {
  final Contact contact;
  final Outbox outbox;

  /** Whether the route's actor waits for something, and so needs its time counted. */
  volatile boolean wantsTicks = true;

  /** Whether a message has been sent since the route's actor last cleared this. */
  volatile boolean used;

  private final RouteServices services;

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

  /** Returns false if the bypass has started meanwhile. */
  private boolean tryQueue(Outgoing message) {
    Outbox.Admission admission = outbox.offer(message);
    if (admission == Outbox.Admission.FULL) {
      services.sending().get().drops().queueFull(message);
    }
    return admission != Outbox.Admission.BYPASSED;
  }
}
