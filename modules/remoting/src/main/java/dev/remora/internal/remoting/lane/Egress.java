package dev.remora.internal.remoting.lane;

import org.apache.pekko.actor.ActorRef;

/**
 * What the sending end of a lane needs from its node. One thread at a time calls it for each lane.
 */
public interface Egress {
  /** The text by which another node finds the actor. */
  String pathOf(ActorRef actor);

  /** A message is about to be written for the first time. Returns the metadata to send with it. */
  byte[] onSend(Outgoing message, String transport);

  /** The message is dropped, because the peer takes only {@code limit} bytes. */
  void onTooLarge(Outgoing message, int limit);
}
