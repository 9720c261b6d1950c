package dev.remora.examples;

import static dev.remora.examples.Nodes.orThrow;
import static dev.remora.examples.WeightsPublisher.NEWEST;

import dev.remora.Rdma;
import dev.remora.RdmaException;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.examples.WeightsPublisher.Version;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.apache.pekko.cluster.ddata.LWWRegister;
import org.apache.pekko.cluster.ddata.typed.javadsl.DistributedData;
import org.apache.pekko.cluster.ddata.typed.javadsl.Replicator;
import org.apache.pekko.cluster.ddata.typed.javadsl.ReplicatorMessageAdapter;
import org.jspecify.annotations.Nullable;

/** Keeps a copy of the newest weights of a {@link WeightsPublisher}, whenever it starts. */
final class WeightsWorker extends AbstractBehavior<WeightsWorker.Command> {
  sealed interface Command {}

  record Stop() implements Command {}

  private record Announced(Version version) implements Command {}

  private record Fetched(
      String name,
      CompletionStage<RdmaRegion> fetch,
      @Nullable RdmaRegion region,
      @Nullable Throwable failure)
      implements Command {}

  private final BiConsumer<String, MemorySegment> use;

  /** A stage, so that a copy which is still on its way gets released too. */
  private CompletionStage<RdmaRegion> copy = new CompletableFuture<>();

  /** {@code use} runs inside the actor, with each version's name and weights. */
  static Behavior<Command> create(BiConsumer<String, MemorySegment> use) {
    return Behaviors.setup(context -> new WeightsWorker(context, use));
  }

  private WeightsWorker(ActorContext<Command> context, BiConsumer<String, MemorySegment> use) {
    super(context);
    this.use = use;
    new ReplicatorMessageAdapter<Command, LWWRegister<Version>>(
            context, DistributedData.get(context.getSystem()).replicator(), Duration.ofSeconds(30))
        .subscribe(
            NEWEST,
            it ->
                new Announced(
                    ((Replicator.Changed<LWWRegister<Version>>) it).dataValue().getValue()));
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onMessage(Announced.class, it -> onAnnounced(it.version()))
        .onMessage(Fetched.class, this::onFetched)
        .onMessage(Stop.class, _ -> Behaviors.stopped())
        .onSignal(PostStop.class, _ -> releaseCopy())
        .build();
  }

  private Behavior<Command> onAnnounced(Version version) {
    releaseCopy();
    CompletionStage<RdmaRegion> fetch =
        Rdma.get(getContext().getSystem()).fetch(version.publication());
    copy = fetch;
    getContext()
        .pipeToSelf(fetch, (it, failure) -> new Fetched(version.name(), fetch, it, failure));
    return this;
  }

  private Behavior<Command> onFetched(Fetched fetched) {
    if (fetched.fetch().equals(copy) && !isWithdrawn(fetched.failure())) {
      use.accept(fetched.name(), orThrow(fetched.region(), fetched.failure()).segment());
    }
    return this;
  }

  /** A newer version is then on its way. */
  private static boolean isWithdrawn(@Nullable Throwable failure) {
    return failure != null && RdmaException.from(failure).failure().reason() == Reason.STALE_HANDLE;
  }

  private Behavior<Command> releaseCopy() {
    copy.thenAccept(RdmaRegion::release);
    return this;
  }
}
