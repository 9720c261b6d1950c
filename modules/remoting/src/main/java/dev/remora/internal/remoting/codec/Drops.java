package dev.remora.internal.remoting.codec;

import dev.remora.internal.remoting.lane.Outgoing;
import java.util.Objects;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.DeadLetter;
import org.apache.pekko.actor.Dropped;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.event.Logging;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the messages that cannot be sent, with the events that Artery would publish. Thread-safe.
 */
public record Drops(ExtendedActorSystem system, RemotingMeters meters) {
  private static final Logger LOG = LoggerFactory.getLogger(Drops.class);

  /**
   * {@code node} is the one whose limit it is. {@code overflow} is logged because it may be a
   * serializer's own bug.
   */
  public void tooLarge(
      Object message,
      @Nullable ActorRef sender,
      ActorRef recipient,
      Address node,
      int limit,
      @Nullable Throwable overflow) {
    String reason =
        ("Discarding a message of type [%s] to [%s]: it is larger than"
                + " remora.remoting.max-message-size = %d bytes on %s. Raise that setting on both"
                + " nodes, or send the data in parts.")
            .formatted(Logging.messageClassName(message), recipient.path(), limit, node);
    LOG.error(reason, overflow);
    meters.onDropped(RemotingMeters.Loss.TOO_LARGE);
    system.eventStream().publish(new Dropped(message, reason, sender, recipient));
  }

  public void unserializable(Object message, ActorRef recipient, Throwable thrown) {
    LOG.error(
        "Failed to serialize a message of type [{}] to [{}].",
        Logging.messageClassName(message),
        recipient.path(),
        thrown);
    meters.onDropped(RemotingMeters.Loss.SERIALIZATION);
  }

  public void queueFull(Outgoing message) {
    drop(
        message,
        RemotingMeters.Loss.QUEUE_FULL,
        "Due to overflow of the lane's send queue; send more slowly, or raise"
            + " remora.remoting.max-queued-size");
  }

  public void unreachable(Outgoing message, String why) {
    drop(message, RemotingMeters.Loss.UNREACHABLE, "Not sent, because " + why);
  }

  private void drop(Outgoing lost, RemotingMeters.Loss loss, String reason) {
    meters.onDropped(loss);
    system.eventStream().publish(new Dropped(lost.message, reason, lost.sender, lost.recipient));
    ActorRef sender = Objects.requireNonNullElse(lost.sender, system.deadLetters());
    system.deadLetters().tell(new DeadLetter(lost.message, sender, lost.recipient), sender);
  }
}
