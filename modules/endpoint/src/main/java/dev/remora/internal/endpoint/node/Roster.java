package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.ToStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.typed.Cluster;

/** The cluster's nodes and their stores, as this node knows them now. Thread-safe. */
final class Roster {
  private static final String ROLE = "remora-node";

  private final Cluster cluster;
  private volatile Set<ActorRef<ToStore>> stores = Set.of();

  Roster(Cluster cluster) {
    this.cluster = cluster;
  }

  void setStores(Set<ActorRef<ToStore>> stores) {
    this.stores = stores;
  }

  /** Also those of unreachable members. */
  Set<ActorRef<ToStore>> stores() {
    return stores;
  }

  boolean isMember() {
    return List.of(MemberStatus.up(), MemberStatus.weaklyUp())
        .contains(cluster.selfMember().status());
  }

  /** Whether every buffer that can be reached can also be found. */
  boolean isComplete() {
    return isMember() && peers().stream().allMatch(it -> it.store() != null || !it.reachable());
  }

  /** This node first. */
  List<Peer> peers() {
    ClusterEvent.CurrentClusterState state = cluster.state();
    Address self = cluster.selfMember().address();
    Map<Address, ActorRef<ToStore>> byAddress = new HashMap<>();
    stores.forEach(
        store ->
            byAddress.put(
                store.path().address().hasLocalScope() ? self : store.path().address(), store));
    List<Peer> peers = new ArrayList<>();
    for (Member member : state.getMembers()) {
      if (member.hasRole(ROLE)
          && !List.of(MemberStatus.exiting(), MemberStatus.down()).contains(member.status())) {
        peers.add(
            member.address().equals(self) ? 0 : peers.size(),
            new Peer(
                HostPort.of(member.address()).toString(),
                member.status().toString().toLowerCase(Locale.ROOT),
                !state.getUnreachable().contains(member),
                byAddress.get(member.address())));
      }
    }
    return peers;
  }
}
