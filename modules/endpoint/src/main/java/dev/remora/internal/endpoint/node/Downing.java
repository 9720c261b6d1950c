package dev.remora.internal.endpoint.node;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.eventstream.EventStream;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Down;
import org.apache.pekko.remote.artery.ThisActorSystemQuarantinedEvent;

/**
 * Removes members that stay unreachable, if this node reaches at least half of the cluster.
 *
 * <p>Pekko's split brain resolver stops the smaller side, and of two nodes that can be the
 * survivor. Buffers have no second copy, so here a node stops only when it hears that the others
 * have removed it.
 */
final class Downing {
  private enum Check {
    NOW
  }

  private final Cluster cluster;
  private final Duration patience;
  private Set<Member> unreachable = Set.of();
  private long sinceNanos;

  private Downing(Cluster cluster, Duration patience) {
    this.cluster = cluster;
    this.patience = patience;
  }

  static Behavior<Object> create(Duration patience) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers -> {
                  timers.startTimerWithFixedDelay(Check.NOW, Duration.ofSeconds(1));
                  context
                      .getSystem()
                      .eventStream()
                      .tell(
                          new EventStream.Subscribe<>(
                              ThisActorSystemQuarantinedEvent.class, context.getSelf().narrow()));
                  return Behaviors.receiveMessage(
                      new Downing(Cluster.get(context.getSystem()), patience)::onMessage);
                }));
  }

  private Behavior<Object> onMessage(Object message) {
    ClusterEvent.CurrentClusterState state = cluster.state();
    List<Member> members = StreamSupport.stream(state.getMembers().spliterator(), false).toList();
    if (message instanceof ThisActorSystemQuarantinedEvent removed) {
      if (members.stream().anyMatch(it -> it.address().equals(removed.remoteAddress().address()))) {
        down(cluster.selfMember());
      }
    } else if (!unreachable.equals(state.getUnreachable())) {
      unreachable = state.getUnreachable();
      sinceNanos = System.nanoTime();
    } else if (System.nanoTime() - sinceNanos >= patience.toNanos()
        && 2 * unreachable.size() <= members.size()) {
      unreachable.forEach(this::down);
    }
    return Behaviors.same();
  }

  private void down(Member member) {
    cluster.manager().tell(new Down(member.address()));
  }
}
