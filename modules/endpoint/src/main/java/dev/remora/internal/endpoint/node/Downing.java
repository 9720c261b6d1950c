package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.Replica;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Down;

/**
 * Removes the members whose removal loses nothing: the dead, and those that hold no buffer and have
 * long been silent. Any other stays a member, however long it is away. It lives inside the {@link
 * RegistryActor}.
 *
 * <p>Pekko's split brain resolver would stop the smaller side, with the buffers that only it has.
 */
final class Downing {
  private final Cluster cluster;
  private final Replica replica;
  private final Duration patience;

  /** Off if the user has chosen one of Pekko's policies. */
  private final boolean enabled;

  Downing(ActorSystem<?> system, Replica replica, Duration patience) {
    cluster = Cluster.get(system);
    this.replica = replica;
    this.patience = patience;
    enabled =
        system.settings().config().getString("pekko.cluster.downing-provider-class").isEmpty();
  }

  void tick() {
    for (Member member : cluster.state().getMembers()) {
      NodeKey node = Roster.keyOf(member);
      if (!enabled
          || member.status().equals(MemberStatus.down())
          || member.equals(cluster.selfMember())) {
        continue;
      }
      if (replica.isGone(node)) {
        cluster.manager().tell(new Down(member.address()));
      } else if (isSpent(node)) {
        replica.expel(node);
      }
    }
  }

  void downSelf() {
    cluster.manager().tell(new Down(cluster.selfMember().address()));
  }

  private boolean isSpent(NodeKey node) {
    return replica.leads()
        && replica.silenceOf(node).compareTo(patience) >= 0
        && !replica.viewNodes().contains(node)
        && !replica.isHeardByAny(node)
        && !replica.table().holders().contains(node);
  }
}
