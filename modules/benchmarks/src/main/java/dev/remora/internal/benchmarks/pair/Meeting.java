package dev.remora.internal.benchmarks.pair;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.cluster.typed.Subscribe;
import org.jspecify.annotations.Nullable;

/** The first node's guardian: founds the cluster, and waits for the second node to be up in it. */
final class Meeting {
  sealed interface Command {}

  /** The second node introduces itself. */
  record Hello(ActorRef<Keeper.Command> keeper) implements Command, Message {}

  private record Up(Address member) implements Command {}

  private final CompletableFuture<ActorRef<Keeper.Command>> met;
  private final Set<Address> members = new HashSet<>();
  private @Nullable ActorRef<Keeper.Command> keeper;

  private Meeting(CompletableFuture<ActorRef<Keeper.Command>> met) {
    this.met = met;
  }

  static Behavior<Command> create(CompletableFuture<ActorRef<Keeper.Command>> met) {
    return Behaviors.setup(
        context -> {
          Cluster cluster = Cluster.get(context.getSystem());
          ActorRef<ClusterEvent.MemberUp> ups =
              context.messageAdapter(
                  ClusterEvent.MemberUp.class, up -> new Up(up.member().address()));
          cluster.subscriptions().tell(Subscribe.create(ups, ClusterEvent.MemberUp.class));
          cluster.manager().tell(Join.create(context.getSystem().address()));
          return Behaviors.receiveMessage(new Meeting(met)::onCommand);
        });
  }

  private Behavior<Command> onCommand(Command command) {
    switch (command) {
      case Hello hello -> keeper = hello.keeper();
      case Up(Address member) -> members.add(member);
    }
    if (keeper != null && members.contains(keeper.path().address())) {
      met.complete(keeper);
    }
    return Behaviors.same();
  }
}
