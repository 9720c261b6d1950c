package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.Protocol.Refused;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.receptionist.Receptionist;

/** Keeps the {@link Roster} up to date from the Receptionist, and tells clients what it says. */
final class Directory {
  private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

  private record Waiting(Locate request, long deadlineNanos) {}

  private enum Readiness {
    CHECK
  }

  private final ActorContext<Object> context;
  private final Parts parts;
  private final Roster roster;
  private final CompletableFuture<Done> ready;

  private Directory(ActorContext<Object> context, Parts parts, CompletableFuture<Done> ready) {
    this.context = context;
    this.parts = parts;
    this.ready = ready;
    roster = parts.roster();
    context
        .getSystem()
        .receptionist()
        .tell(Receptionist.subscribe(Store.KEY, context.getSelf().narrow()));
    context.getSelf().tell(Readiness.CHECK);
  }

  /** {@code ready} completes when the roster is complete for the first time. */
  static Behavior<Object> create(Parts parts, CompletableFuture<Done> ready) {
    return Behaviors.setup(
        context -> Behaviors.receiveMessage(new Directory(context, parts, ready)::onMessage));
  }

  private Behavior<Object> onMessage(Object message) {
    switch (message) {
      case Receptionist.Listing listing ->
          roster.setStores(listing.getAllServiceInstances(Store.KEY));
      case Locate request ->
          answer(
              new Waiting(request, System.nanoTime() + parts.settings().answerTimeout().toNanos()));
      case Waiting waiting -> answer(waiting);
      case Readiness _ when roster.isComplete() -> ready.complete(Done.done());
      case Readiness again -> context.scheduleOnce(LOOK_AGAIN, context.getSelf(), again);
      default -> {
        return Behaviors.unhandled();
      }
    }
    return Behaviors.same();
  }

  /** The Receptionist hears of a store a moment after the cluster hears of its node. */
  private void answer(Waiting waiting) {
    if (!roster.isComplete() && System.nanoTime() - waiting.deadlineNanos < 0) {
      context.scheduleOnce(LOOK_AGAIN, context.getSelf(), waiting);
    } else {
      waiting
          .request
          .replyTo()
          .tell(
              roster.isMember()
                  ? new Located(roster.peers())
                  : new Refused(
                      Problem.Kind.NO_NODE,
                      "the node %s is joining or leaving its cluster; see its log"
                          .formatted(HostPort.of(context.getSystem().address()))));
    }
  }
}
