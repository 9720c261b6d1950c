package dev.remora.examples;

import static dev.remora.examples.WeightsPublisher.NEWEST;

import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import dev.remora.examples.WeightsPublisher.Version;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ddata.LWWRegister;
import org.apache.pekko.cluster.ddata.typed.javadsl.DistributedData;
import org.apache.pekko.cluster.ddata.typed.javadsl.Replicator;
import org.apache.pekko.cluster.ddata.typed.javadsl.Replicator.SubscribeResponse;

/** Loads the newest weights of a {@link WeightsPublisher}, whenever it starts. */
final class WeightsWorker {
  private WeightsWorker() {}

  /** {@code load} gets the name and the weights of one version at a time, in their order. */
  static Behavior<SubscribeResponse<LWWRegister<Version>>> create(
      BiConsumer<String, MemorySegment> load) {
    return Behaviors.setup(
        context -> {
          DistributedData.get(context.getSystem())
              .replicator()
              .tell(new Replicator.Subscribe<>(NEWEST, context.getSelf()));
          return after(CompletableFuture.completedFuture(null), load);
        });
  }

  /** The fetch of a withdrawn version fails, and a newer one is then on its way. */
  private static Behavior<SubscribeResponse<LWWRegister<Version>>> after(
      CompletionStage<?> earlier, BiConsumer<String, MemorySegment> load) {
    return Behaviors.receive(
        (context, changed) -> {
          Version version =
              ((Replicator.Changed<LWWRegister<Version>>) changed).dataValue().getValue();
          var system = context.getSystem();
          CompletionStage<RdmaRegion> copy =
              earlier.thenCompose(_ -> Rdma.get(system).fetch(version.publication()));
          return after(
              copy.thenAccept(it -> load.accept(version.name(), it.segment()))
                  .whenComplete((_, _) -> copy.thenAccept(RdmaRegion::release))
                  .exceptionally(
                      failure -> {
                        system.log().warn("{} was not loaded", version.name(), failure);
                        return null;
                      }),
              load);
        });
  }
}
