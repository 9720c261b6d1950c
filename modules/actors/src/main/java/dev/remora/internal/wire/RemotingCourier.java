package dev.remora.internal.wire;

import dev.remora.internal.value.FormatVersion;
import dev.remora.internal.value.NodeId;
import org.apache.pekko.actor.RootActorPath;
import org.apache.pekko.actor.typed.ActorSystem;

/** Sends over Pekko's remoting, to the path at which every node has its manager. */
public record RemotingCourier(ActorSystem<?> system, NodeId self) implements Courier {
  public static final String MANAGER_NAME = "remora";

  @Override
  public void send(NodeId to, Wire message) {
    system
        .classicSystem()
        .actorSelection(new RootActorPath(to.address(), "/").child("system").child(MANAGER_NAME))
        .tell(
            new Envelope(FormatVersion.CURRENT, self, to.incarnation(), message),
            org.apache.pekko.actor.ActorRef.noSender());
  }
}
