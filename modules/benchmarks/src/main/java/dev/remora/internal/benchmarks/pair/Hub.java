package dev.remora.internal.benchmarks.pair;

import com.typesafe.config.ConfigFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Down;

/**
 * A node in this JVM that is the first of several {@link NodePair}s, all in one cluster. The nodes
 * use TCP and the default time-outs.
 */
public final class Hub implements AutoCloseable {
  private static final String TRANSPORT = "tcp";

  private final ActorSystem<Void> system;
  private final List<SecondJvm> jvms = new ArrayList<>();

  public Hub(String host) {
    system =
        Nodes.start(
            Behaviors.empty(),
            Nodes.config(TRANSPORT, host, ConfigFactory.parseMap(Map.of(Nodes.PLAIN, "on"))));
  }

  /** Starts a JVM in each place, all side by side. Closing one of the pairs kills its JVM. */
  public List<NodePair> start(List<Placement> placements) {
    int first = jvms.size();
    for (Placement placement : placements) {
      jvms.add(new SecondJvm(TRANSPORT, placement, List.of("-D" + Nodes.PLAIN + "=on")));
    }
    List<CompletableFuture<ActorRef<Keeper.Command>>> keepers =
        IntStream.range(first, jvms.size()).mapToObj(this::invite).toList();
    return IntStream.range(0, keepers.size())
        .mapToObj(
            it -> {
              SecondJvm jvm = jvms.get(first + it);
              return jvm.pairWith(system, keepers.get(it), jvm.process()::kill);
            })
        .toList();
  }

  /** Downs a killed node, since no other can come up while one is unreachable. */
  public void down(NodePair killed) {
    Cluster.get(system).manager().tell(new Down(killed.secondAddress()));
  }

  @Override
  public void close() {
    jvms.forEach(jvm -> jvm.process().dismiss());
    try {
      Nodes.stop(system);
    } finally {
      jvms.forEach(SecondJvm::close);
    }
  }

  private CompletableFuture<ActorRef<Keeper.Command>> invite(int jvm) {
    var keeper = new CompletableFuture<ActorRef<Keeper.Command>>();
    jvms.get(jvm)
        .invite(
            system, system.systemActorOf(Meeting.create(keeper), "meeting-" + jvm, Props.empty()));
    return keeper;
  }
}
