package dev.remora.examples;

import static dev.remora.examples.Nodes.check;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;

/**
 * A {@link WeightsPublisher} brings three versions of a file to {@link WeightsWorker}s that come
 * and go.
 */
public final class WeightVersions {
  private static final int SIZE = 8 << 20;

  private final Map<String, CompletableFuture<Void>> loaded = new ConcurrentHashMap<>();
  private final Nodes nodes;
  private final Path folder;

  private WeightVersions(Nodes nodes, Path folder) {
    this.nodes = nodes;
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("weights");
    folder.toFile().deleteOnExit();
    try (var nodes = new Nodes(4)) {
      nodes.formCluster();
      new WeightVersions(nodes, folder).run();
    }
    IO.println("Three versions reached their workers whole, a latecomer too.");
  }

  private void run() throws IOException {
    ActorSystem<?> publisher = nodes.system(0);
    ActorRef<?> first = startWorker(1);
    startWorker(2);
    Runnable withdrawFirst = WeightsPublisher.publish(publisher, write("v1"));
    awaitLoaded("v1", 1, 2);

    Adapter.toClassic(first).tell(PoisonPill.getInstance(), null);
    Runnable withdrawSecond = WeightsPublisher.publish(publisher, write("v2"));
    withdrawFirst.run();
    awaitLoaded("v2", 2);
    startWorker(3);
    awaitLoaded("v2", 3);

    WeightsPublisher.publish(publisher, write("v3"));
    withdrawSecond.run();
    awaitLoaded("v3", 2, 3);
  }

  private ActorRef<?> startWorker(int node) {
    return nodes.spawn(
        node,
        WeightsWorker.create(
            (name, weights) -> {
              check(
                  weights.mismatch(MemorySegment.ofArray(weightsOf(name))) < 0,
                  "the copy of " + name + " is not what was published");
              whenLoaded(name, node).complete(null);
            }));
  }

  private void awaitLoaded(String name, int... workers) {
    for (int node : workers) {
      nodes.await(whenLoaded(name, node));
    }
  }

  private CompletableFuture<Void> whenLoaded(String name, int node) {
    return loaded.computeIfAbsent(name + " on " + node, _ -> new CompletableFuture<>());
  }

  private Path write(String name) throws IOException {
    Path file = Files.write(folder.resolve(name), weightsOf(name));
    file.toFile().deleteOnExit();
    return file;
  }

  private static byte[] weightsOf(String name) {
    byte[] weights = new byte[SIZE];
    new Random(name.hashCode()).nextBytes(weights);
    return weights;
  }
}
