package dev.remora.internal.broadcast;

import static dev.remora.RdmaInternals.actionOf;
import static dev.remora.RdmaInternals.handleOf;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaException;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.memory.Region;
import dev.remora.internal.metrics.OperationMeters;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.Publication;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.RequestQueue;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.submit.Broadcaster;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/**
 * The way to the {@link Broadcasts} actor, which checks each request first. A method throws, with
 * nothing begun, if its request is refused. Thread-safe.
 */
public final class BroadcastsRef implements Broadcaster {
  private final Node node;
  private final Limiter limiter;
  private final @Nullable OperationMeters meters;
  private final RequestQueue<Broadcasts.Request> requests = new RequestQueue<>();
  private volatile @Nullable ActorRef<Broadcasts.Command> actor;

  /** {@code meters} is null if metrics are off. */
  public BroadcastsRef(Node node, @Nullable OperationMeters meters) {
    this.node = node;
    this.meters = meters;
    limiter = new Limiter(node.settings().limits().backlog());
  }

  /**
   * To be called once, before any request. The router needs this object, and the actor needs the
   * router.
   */
  public ActorRef<Broadcasts.Command> start(
      BroadcastServices services,
      Function<Behavior<Broadcasts.Command>, ActorRef<Broadcasts.Command>> spawn) {
    ActorRef<Broadcasts.Command> spawned = spawn.apply(Broadcasts.create(services, requests));
    actor = spawned;
    return spawned;
  }

  @Override
  public void run(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    var broadcast = (Action.Broadcast) actionOf(op);
    checkSize(broadcast.source());
    Pins.pin(node, broadcast.source(), false).release();
    submit(
        new Broadcasts.Broadcast(
            op, deadlineNanos, counted(Math.max(1, broadcast.targets().size()), onResult)));
  }

  @Override
  public boolean isIdle() {
    return limiter.inside() == 0;
  }

  public CompletableFuture<RdmaPublication> publish(RdmaBuffer source) {
    checkOwn(source, "the source", "publish it there");
    checkSize(handleOf(source));
    return Stages.ask(requireNonNull(actor), reply -> new Broadcasts.Publish(source, reply));
  }

  public CompletableFuture<RdmaResult.Completed> fetch(Publication of, RdmaBuffer target) {
    checkOwn(target, "the target", "fetch there, or use RdmaOp.broadcast");
    if (target.size() < of.size()) {
      throw new TransportException(
          Fault.INVALID,
          "the publication has %d bytes, but the target only %d"
              .formatted(of.size(), target.size()));
    }
    return fetchInto(of, () -> CompletableFuture.completedFuture(target));
  }

  /** {@code allocate} makes the region, which is released if the fetch fails. */
  public CompletableFuture<RdmaRegion> fetch(
      Publication of, Supplier<CompletableFuture<RdmaRegion>> allocate) {
    var region = new CompletableFuture<RdmaRegion>();
    return fetchInto(
            of,
            () -> {
              Stages.answer(region, allocate);
              return region.thenApply(RdmaRegion::buffer);
            })
        .thenCompose(_ -> ((Region) region.join()).readOnly())
        .exceptionallyCompose(
            failure ->
                region
                    .thenCompose(
                        it ->
                            it.release()
                                .toCompletableFuture()
                                .completeOnTimeout(Done.done(), 1, TimeUnit.SECONDS))
                    .handle((_, _) -> Done.done())
                    .thenCompose(_ -> CompletableFuture.failedFuture(withoutTarget(failure))));
  }

  public CompletableFuture<Done> withdraw(Publication of) {
    return Stages.ask(requireNonNull(actor), reply -> new Broadcasts.Withdraw(of, reply));
  }

  /** The caller never sees the region of a failed fetch, so nothing has changed for it. */
  private static Throwable withoutTarget(Throwable failure) {
    return TransportException.from(failure).getCause() instanceof RdmaException known
        ? RdmaInternals.exception(Failures.withOutcome(known.failure(), false), null)
        : failure;
  }

  private CompletableFuture<RdmaResult.Completed> fetchInto(
      Publication of, Supplier<CompletableFuture<RdmaBuffer>> target) {
    var promise = new CompletableFuture<RdmaResult.Completed>();
    Consumer<RdmaResult> onResult = counted(1, result -> Promises.complete(promise, result));
    submit(
        new Broadcasts.FetchInto(
            of,
            target.get(),
            meters == null ? onResult : meters.beginFetch(node.clock().nanoTime(), onResult)));
    return promise;
  }

  private Consumer<RdmaResult> counted(int count, Consumer<RdmaResult> onResult) {
    if (!limiter.tryEnter(count)) {
      throw node.backlogFull("fetches and the targets of broadcasts");
    }
    return result -> {
      limiter.leave(count);
      onResult.accept(result);
    };
  }

  private void submit(Broadcasts.Request request) {
    requests.add(request);
    requireNonNull(actor).tell(new Broadcasts.Requested());
  }

  private void checkOwn(RdmaBuffer buffer, String what, String fix) {
    if (!node.is(handleOf(buffer).owner())) {
      throw new TransportException(
          Fault.INVALID,
          "%s is on %s, and not on this node; %s".formatted(what, buffer.owner(), fix));
    }
  }

  private static void checkSize(Handle source) {
    if (source.size() > Publication.MAX_BYTES) {
      throw new TransportException(
          Fault.INVALID,
          "a source may have %d bytes, but this has %d; slice it"
              .formatted(Publication.MAX_BYTES, source.size()));
    }
  }
}
