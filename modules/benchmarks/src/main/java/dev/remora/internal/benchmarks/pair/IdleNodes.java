package dev.remora.internal.benchmarks.pair;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.IntStream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The program of the {@link IdlePeers}. Its arguments are the transport, the address to connect to,
 * and the number of nodes. It prints each node's address, and exits when its input ends.
 */
final class IdleNodes {
  static final String CONNECTED = "connected ";

  private IdleNodes() {}

  static void main(String[] args) {
    Thread.ofPlatform().name("parent-watch").start(IdleNodes::followParent);
    try {
      Config config =
          Nodes.config(
              args[0],
              Placement.LOOPBACK.host(),
              ConfigFactory.parseResources(IdleNodes.class, "idle.conf"));
      Address first = AddressFromURIString.parse(args[1]);
      IntStream.range(0, Integer.parseInt(args[2])).parallel().forEach(_ -> start(config, first));
    } catch (Throwable thrown) {
      System.err.println(RunFailure.describe(thrown));
      Runtime.getRuntime().halt(1);
    }
  }

  private static void start(Config config, Address first) {
    ActorSystem<Void> system = Nodes.start(Behaviors.empty(), config);
    Rdma.get(system).connect(first).toCompletableFuture().join();
    System.out.println(CONNECTED + system.address());
  }

  private static void followParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("lost the first JVM: " + e.getMessage());
    }
    Runtime.getRuntime().halt(0);
  }
}
