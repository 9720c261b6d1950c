package dev.remora.internal.remoting.pekko;

import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** Takes all that a node's actors send to other nodes, in Artery's place. Thread-safe. */
@FunctionalInterface
public interface Diversion {
  void send(Object message, @Nullable ActorRef sender, ActorRef recipient);
}
