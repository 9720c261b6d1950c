package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.ClusterEvent.ClusterDomainEvent;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Subscribe;

/** Logs the nodes that come and go. Pekko's own account of that has many lines for each. */
final class MemberLog {
  private MemberLog() {}

  static Behavior<ClusterDomainEvent> create() {
    return Behaviors.setup(
        context -> {
          Cluster cluster = Cluster.get(context.getSystem());
          cluster
              .subscriptions()
              .tell(Subscribe.create(context.getSelf(), ClusterDomainEvent.class));
          BiConsumer<Member, String> log =
              (member, news) ->
                  context.getLog().info("The node {} {}", HostPort.of(member.address()), news);
          return Behaviors.receiveMessage(
              event -> {
                switch (event) {
                  case ClusterEvent.MemberUp it -> log.accept(it.member(), "is up");
                  case ClusterEvent.UnreachableMember it ->
                      log.accept(it.member(), "is unreachable");
                  case ClusterEvent.ReachableMember it ->
                      log.accept(it.member(), "is reachable again");
                  // A node that stops hears this of all members.
                  case ClusterEvent.MemberRemoved it when !cluster.isTerminated() ->
                      log.accept(it.member(), "is gone");
                  default -> {}
                }
                return Behaviors.same();
              });
        });
  }
}
