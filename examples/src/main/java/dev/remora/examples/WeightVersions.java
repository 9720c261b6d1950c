package dev.remora.examples;

import static dev.remora.examples.Nodes.check;

import dev.remora.examples.WeightsPublisher.Publish;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.typed.ActorRef;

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
    var publisher = nodes.spawn(0, WeightsPublisher.create());
    ActorRef<WeightsWorker.Command> first = startWorker(1);
    startWorker(2);
    publisher.tell(new Publish(write("v1")));
    awaitLoaded("v1", 1, 2);

    first.tell(new WeightsWorker.Stop());
    publisher.tell(new Publish(write("v2")));
    awaitLoaded("v2", 2);
    startWorker(3);
    awaitLoaded("v2", 3);

    publisher.tell(new Publish(write("v3")));
    awaitLoaded("v3", 2, 3);
  }

  private ActorRef<WeightsWorker.Command> startWorker(int node) {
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
