package dev.remora.internal.benchmarks.pair;

import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;

/** Starts and stops a cluster of a node in this JVM and one in a JVM of its own making. */
record TwoJvms(ActorSystem<Meeting.Command> system, SecondJvm second) {
  static NodePair start(
      String transport,
      Placement placement,
      List<String> secondJvmFlags,
      Map<String, String> settings) {
    List<String> flags = new ArrayList<>();
    settings.forEach((key, value) -> flags.add("-D" + key + "=" + value));
    // The last flag wins, so the second node can have another value of a setting.
    flags.addAll(secondJvmFlags);
    // The two JVMs boot side by side.
    var second = new SecondJvm(transport, placement, flags);
    var keeper = new CompletableFuture<ActorRef<Keeper.Command>>();
    TwoJvms both = null;
    try {
      both =
          new TwoJvms(
              Nodes.start(
                  Meeting.create(keeper),
                  Nodes.config(transport, placement.host(), ConfigFactory.parseMap(settings))),
              second);
      return both.connect(keeper);
    } catch (RuntimeException | Error e) {
      if (both != null) {
        both.stop();
      }
      second.close();
      throw e;
    }
  }

  private NodePair connect(CompletableFuture<ActorRef<Keeper.Command>> keeper) {
    var waiter = new Waiter(second.lost());
    // Without a usable transport this fails, and there is no need to wait for the cluster.
    waiter.await(Rdma.get(system).allocate(1).thenCompose(RdmaRegion::release));
    second.invite(system, system);
    return second.pairWith(system, keeper, this::stop);
  }

  private void stop() {
    // What the nodes say about losing each other is no news.
    second.process().dismiss();
    try (second) {
      Nodes.stop(system);
    }
  }
}
