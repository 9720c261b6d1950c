package dev.remora.internal.memory;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaManager;
import dev.remora.RdmaRegion;
import dev.remora.internal.device.Devices;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Makes and releases a node's regions, within the budget of pinned bytes.
 *
 * <p>Memory is freed only after every grant on it has been withdrawn from every device.
 */
public final class Regions extends Actor<Regions.Command> {
  /** A message for this actor, which the manager passes on. */
  public sealed interface Command extends RdmaManager.Command {}

  /** See {@code Rdma.allocate}. */
  public record Allocate(long size, CompletableFuture<RdmaRegion> reply) implements Command {}

  /** See {@code Rdma.register}. */
  public record Register(MemorySegment segment, CompletableFuture<RdmaRegion> reply)
      implements Command {}

  /** Releases every region, and refuses new ones. */
  public record Close(CompletableFuture<Done> reply) implements Command {}

  record Release(Holding holding) implements Command {}

  private final Node node;
  private final Devices devices;
  private final Promises promises;
  private final MemorySource source;
  private final Set<Holding> holdings;
  private final Map<MemorySegment.Scope, Holding> allocations = new HashMap<>();
  private long pinnedBytes;
  private boolean closed;

  private Regions(
      ActorContext<Command> context, Node node, Devices devices, Promises promises, Holdings all) {
    super(context);
    this.holdings = all.held;
    this.node = node;
    this.devices = devices;
    this.promises = promises;
    this.source = new MemorySource(devices, mailbox);
  }

  public static Behavior<Command> create(
      Node node, Devices devices, Promises promises, Holdings all) {
    return Behaviors.setup(context -> new Regions(context, node, devices, promises, all));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Allocate(long size, var reply) -> open(size, reply, this::allocate);
      case Register(var segment, var reply) ->
          open(segment.byteSize(), reply, holding -> adopt(holding, segment));
      case Release(Holding holding) -> release(holding);
      case Close(var reply) -> {
        closed = true;
        mailbox.whenDone(releaseAll(holdings), () -> reply.complete(Done.done()));
      }
    }
  }

  private void open(
      long size,
      CompletableFuture<RdmaRegion> reply,
      Function<Holding, CompletableFuture<MemorySegment>> memory) {
    TransportException refusal = whyNot(size);
    if (refusal != null) {
      reply.completeExceptionally(refusal);
      return;
    }
    Holding holding = new Holding(size);
    holdings.add(holding);
    pinnedBytes += size;
    CompletableFuture<RdmaRegion> opening =
        Stages.done()
            .thenCompose(_ -> memory.apply(holding))
            .thenCompose(segment -> serve(holding, segment));
    holding.opening = opening;
    mailbox.whenDone(
        opening,
        reply::complete,
        failure -> {
          release(holding);
          mailbox.whenDone(holding.released, () -> reply.completeExceptionally(failure));
        });
  }

  private @Nullable TransportException whyNot(long size) {
    long limit = node.settings().limits().pinnedBytes();
    if (closed) {
      return node.shutDown();
    }
    if (size < 0) {
      return new TransportException(Fault.INVALID, "a region cannot have " + size + " bytes");
    }
    if (devices.open().isEmpty()) {
      return new TransportException(
          Fault.UNSUPPORTED,
          "none of the transports that remora.transport allows works here: "
              + String.join("; ", devices.missing().values()));
    }
    if (size > limit - pinnedBytes) {
      return new TransportException(
          Fault.OUT_OF_MEMORY,
          "a region of %d bytes does not fit: %d are in use of remora.limits.pinned-bytes = %d; release regions or raise the limit"
              .formatted(size, pinnedBytes, limit));
    }
    return null;
  }

  /** The stage completes inside this actor, as that of {@link #adopt} does. */
  private CompletableFuture<MemorySegment> allocate(Holding holding) {
    var allocated = new CompletableFuture<MemorySegment>();
    mailbox.whenDone(
        source.allocate(holding.size),
        block -> {
          holding.block = block;
          allocations.put(block.segment().scope(), holding);
          allocated.complete(block.segment());
        },
        allocated::completeExceptionally);
    return allocated;
  }

  private CompletableFuture<MemorySegment> adopt(Holding holding, MemorySegment segment) {
    Segments.checkRegistrable(segment);
    Holding allocation = allocations.get(segment.scope());
    if (allocation != null) {
      if (allocation.releasing) {
        throw Segments.refusal(segment, "is being released");
      }
      allocation.aliases.add(holding);
      holding.aliasOf = allocation;
    }
    return CompletableFuture.completedFuture(segment);
  }

  private CompletableFuture<RdmaRegion> serve(Holding holding, MemorySegment segment) {
    ActorRef<Command> self = context.getSelf();
    holding.whole = new ServedGrant(node.grants(), devices, mailbox, segment);
    return holding
        .whole
        .handle(node.id())
        .thenApply(handle -> new Region(segment, VALUES.buffer(handle), holding, self, promises));
  }

  private CompletableFuture<Done> releaseAll(Collection<Holding> some) {
    List<Holding> copy = List.copyOf(some);
    copy.forEach(this::release);
    return Stages.all(copy.stream().map(holding -> holding.released).toList());
  }

  private void release(Holding holding) {
    if (holding.releasing) {
      return;
    }
    holding.releasing = true;
    if (holding.opening.isDone()) {
      withdraw(holding);
    } else {
      mailbox.whenDone(holding.opening, () -> withdraw(holding));
    }
  }

  private void withdraw(Holding holding) {
    var own = holding.whole == null ? Stages.done() : holding.whole.withdraw();
    mailbox.whenDone(Stages.all(List.of(own, releaseAll(holding.aliases))), () -> free(holding));
  }

  private void free(Holding holding) {
    if (holding.block == null) {
      forget(holding);
    } else {
      mailbox.whenDone(source.free(holding.block), () -> forget(holding));
    }
  }

  private void forget(Holding holding) {
    if (holding.block != null) {
      allocations.remove(holding.block.segment().scope());
    }
    if (holding.aliasOf != null) {
      holding.aliasOf.aliases.remove(holding);
    }
    holdings.remove(holding);
    pinnedBytes -= holding.size;
    holding.released.complete(Done.done());
  }
}
