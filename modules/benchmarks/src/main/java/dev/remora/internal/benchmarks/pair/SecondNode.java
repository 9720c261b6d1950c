package dev.remora.internal.benchmarks.pair;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/**
 * The second JVM's program. Its arguments are the transport and its host. It reads the first node's
 * {@link Meeting} from standard input, and exits when that input ends, as it does however the
 * parent dies.
 */
final class SecondNode {
  private SecondNode() {}

  static void main(String[] args) {
    var meeting = new CompletableFuture<String>();
    Thread.ofPlatform().name("parent-watch").start(() -> followParent(meeting));
    try {
      ActorSystem<Void> system =
          Nodes.start(Behaviors.empty(), Nodes.config(args[0], args[1], ConfigFactory.empty()));
      Rdma rdma = Rdma.get(system);
      ActorRef<Keeper.Command> keeper =
          system.systemActorOf(
              Keeper.create(rdma, rdma::allocate), "keeper", DispatcherSelector.blocking());
      ActorRef<Meeting.Command> first =
          ActorRefResolver.get(system).resolveActorRef(meeting.join());
      Cluster.get(system).manager().tell(Join.create(first.path().address()));
      first.tell(new Meeting.Hello(keeper));
      system.getWhenTerminated().toCompletableFuture().join();
      System.err.println("its actor system has stopped");
    } catch (Throwable thrown) {
      System.err.println(RunFailure.describe(thrown));
    }
    System.exit(1);
  }

  private static void followParent(CompletableFuture<String> meeting) {
    try (var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        meeting.complete(line);
      }
    } catch (IOException e) {
      System.err.println("lost the first JVM: " + e.getMessage());
    }
    System.exit(0);
  }
}
