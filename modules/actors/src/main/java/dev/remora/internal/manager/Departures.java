package dev.remora.internal.manager;

import dev.remora.RdmaManager;
import dev.remora.internal.broadcast.Broadcasts;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.submit.RemoteCalls;
import dev.remora.internal.submit.Tickets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.PacedMessenger;
import dev.remora.internal.wire.SeenNumbers;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.MemberStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees what belongs to a node that has gone, and fails what waits for it. It lives inside the
 * manager.
 */
record Departures(
    Node node,
    Mailbox mailbox,
    ClusterView cluster,
    DepartedNodes departed,
    PacedMessenger messenger,
    SeenNumbers seen,
    Peers peers,
    Shutdown shutdown,
    ActorRef<RemoteCalls.Command> remoteCalls,
    ActorRef<Broadcasts.Command> broadcasts,
    ActorRef<Tickets.Command> tickets) {
  private static final Logger LOG = LoggerFactory.getLogger(Departures.class);

  /** A node will never be a member again. {@code gracefully}: it left, and was not downed. */
  record Removed(NodeId node, boolean gracefully) implements RdmaManager.Command {}

  /** Has the manager told of the nodes that leave the cluster, if there is a cluster. */
  void subscribe(ActorContext<RdmaManager.Command> manager) {
    if (cluster.hasCluster()) {
      ActorRef<ClusterEvent.MemberRemoved> adapter =
          manager.messageAdapter(
              ClusterEvent.MemberRemoved.class,
              event -> {
                var member = event.member().uniqueAddress();
                return new Removed(
                    new NodeId(member.address(), member.longUid()),
                    event.previousStatus().equals(MemberStatus.exiting()));
              });
      Cluster.get(manager.getSystem())
          .subscribe(
              Adapter.toClassic(adapter),
              ClusterEvent.initialStateAsEvents(),
              ClusterEvent.MemberRemoved.class);
    }
  }

  void onRemoved(Removed removed) {
    long incarnation = removed.node.incarnation();
    var left =
        new TransportException(
            Fault.STALE_HANDLE, removed.node + " has left the cluster, and its handles with it");
    if (node.is(removed.node)) {
      return;
    }
    if (cluster.hasEnded()) {
      // A node that has left or was downed sees all the others as removed.
      mailbox.whenDone(shutdown.leases(), () -> onGone(incarnation, node.shutDown()));
    } else if (removed.gracefully) {
      // It still serves its last offers and hand-overs.
      mailbox.after(node.settings().drainTimeout(), () -> onGone(incarnation, left));
    } else {
      onGone(incarnation, left);
    }
  }

  void onIncompatible(NodeId other, TransportException why) {
    if (departed.whyGone(other) == null) {
      LOG.warn("{}", why.getMessage());
    }
    onGone(other.incarnation(), why);
  }

  void onGone(long incarnation, TransportException why) {
    departed.add(incarnation, why);
    messenger.forget(incarnation);
    seen.forget(incarnation);
    peers.retire(incarnation, why);
    remoteCalls.tell(new RemoteCalls.Abandon(incarnation, why));
    broadcasts.tell(new Broadcasts.Gone(incarnation));
    tickets.tell(new Tickets.Gone(incarnation));
  }
}
