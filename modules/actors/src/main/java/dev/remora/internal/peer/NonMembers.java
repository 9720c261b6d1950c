package dev.remora.internal.peer;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.HashMap;
import java.util.Map;

/**
 * Notices the death of peers outside the cluster, which the cluster never reports. It pings them
 * while this node has connections with them. It lives inside the manager.
 */
final class NonMembers {
  /**
   * Silence is counted in pings and not in time, so that a pause of this node is not blamed on the
   * peer.
   */
  private static final int PINGS_PER_TIMEOUT = 5;

  private final Node node;
  private final Messenger messenger;
  private final Mailbox mailbox;
  private final ClusterView cluster;
  private final Peers peers;
  private final Map<NodeId, Integer> unanswered = new HashMap<>();

  NonMembers(Node node, Messenger messenger, Mailbox mailbox, ClusterView cluster, Peers peers) {
    this.node = node;
    this.messenger = messenger;
    this.mailbox = mailbox;
    this.cluster = cluster;
    this.peers = peers;
  }

  void watch(NodeId peer) {
    if (!node.is(peer) && unanswered.putIfAbsent(peer, 0) == null) {
      checkLater(peer);
    }
  }

  void onHeard(NodeId peer) {
    unanswered.replace(peer, 0);
  }

  private void checkLater(NodeId peer) {
    mailbox.after(node.settings().connectTimeout().dividedBy(PINGS_PER_TIMEOUT), () -> check(peer));
  }

  private void check(NodeId peer) {
    if (cluster.isMember(peer) || !peers.has(peer)) {
      unanswered.remove(peer);
    } else if (unanswered.merge(peer, 1, Integer::sum) > PINGS_PER_TIMEOUT) {
      unanswered.remove(peer);
      peers.retire(
          peer.incarnation(), new TransportException(Fault.UNREACHABLE, node.silenceOf(peer)));
    } else {
      messenger.send(peer, new Wire.Ping(0));
      checkLater(peer);
    }
  }
}
