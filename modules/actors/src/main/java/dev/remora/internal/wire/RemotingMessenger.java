package dev.remora.internal.wire;

import dev.remora.internal.model.NodeId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.ActorPath;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.RootActorPath;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Sends over Pekko's remoting, to the path at which every node has its manager. Thread-safe.
 *
 * <p>Only an actor selection reaches a node that has restarted at a quarantined address, and only
 * an actor ref reaches a node in untrusted mode. So a node that has not been heard from gets a copy
 * each way. Each node admits only one kind, and says which in its own envelopes.
 */
public final class RemotingMessenger implements Messenger {
  public static final String MANAGER_NAME = "remora";

  private static final int REMEMBERED_NODES = 10_000;

  private final ActorSystem<?> system;
  private final NodeId self;
  private final boolean takesSelections;

  /** Whether selections reach a node, by its incarnation. */
  private final Map<Long, Boolean> heard = new ConcurrentHashMap<>();

  public RemotingMessenger(ActorSystem<?> system, NodeId self, boolean untrustedMode) {
    this.system = system;
    this.self = self;
    takesSelections = !untrustedMode;
  }

  @Override
  public void send(NodeId to, Wire message) {
    ActorPath path = new RootActorPath(to.address(), "/").child("system").child(MANAGER_NAME);
    Boolean selectable = heard.get(to.incarnation());
    if (selectable == null || selectable) {
      system
          .classicSystem()
          .actorSelection(path)
          .tell(envelope(to, message, true), ActorRef.noSender());
    }
    if (selectable == null || !selectable) {
      ActorRefResolver.get(system)
          .<Envelope>resolveActorRef(path.toString())
          .tell(envelope(to, message, false));
    }
  }

  public Envelope envelope(NodeId to, Wire message, boolean bySelection) {
    return new Envelope(
        Protocol.OLDEST,
        Protocol.NEWEST,
        self,
        to.incarnation(),
        message,
        bySelection,
        takesSelections);
  }

  /** Notes how to reach the sender. Returns false for the copy that this node must ignore. */
  public boolean admit(Envelope envelope) {
    if (heard.size() >= REMEMBERED_NODES) {
      heard.clear();
    }
    heard.put(envelope.from().incarnation(), envelope.takesSelections());
    return envelope.bySelection() == takesSelections;
  }
}
