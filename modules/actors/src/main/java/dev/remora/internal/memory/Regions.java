package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.Lifetime;
import dev.remora.internal.model.Placing;
import dev.remora.internal.model.Share;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Sees each of a node's regions through its life.
 *
 * <p>Memory is freed only after every grant on it has been withdrawn from every device.
 */
public final class Regions extends Actor<RegionCommand> {
  private final Node node;
  private final Devices devices;
  private final Promises promises;
  private final Set<Holding> holdings;
  private final MemorySource source;
  private final Budget budget;
  private final Grants grants;
  private final Owners owners;
  private final Reclaimer reclaimer;
  private final GpuPlacement gpus;
  private boolean closed;

  private Regions(
      ActorContext<RegionCommand> context,
      Node node,
      Devices devices,
      Promises promises,
      Holdings all) {
    super(context, node.clock());
    this.node = node;
    this.devices = devices;
    this.promises = promises;
    holdings = all.held;
    source = new MemorySource(devices, mailbox, this::release);
    budget = all.budget;
    reclaimer = new Reclaimer(all.pool, mailbox, this::releaseAll);
    grants = new Grants(node, devices, mailbox);
    owners = new Owners(context);
    gpus = new GpuPlacement(devices, node.settings().verbs().gpuDirect());
  }

  public static Behavior<RegionCommand> create(
      Node node, Devices devices, Promises promises, Holdings all) {
    return Behaviors.setup(context -> new Regions(context, node, devices, promises, all));
  }

  @Override
  protected void onMessage(RegionCommand message) {
    switch (message) {
      case RegionCommand.Allocate it ->
          reclaimer.answer(
              it.reply(),
              () ->
                  open(
                      MemorySource.footprint(it.size(), it.hugePages()),
                      it.placing(),
                      holding -> source.allocate(holding, it.size(), it.hugePages())));
      case RegionCommand.AllocatePooled it ->
          reclaimer.answer(
              it.reply(),
              () ->
                  open(
                      it.size(),
                      new Placing(new Lifetime(null, null), null, "offer, read, write and staging"),
                      holding -> {
                        holding.pooled = true;
                        return source.allocate(holding, it.size(), false);
                      }));
      case RegionCommand.Lend it ->
          reclaimer.answer(
              it.reply(), () -> grants.lend(it.holding(), it.memory(), it.lease(), it.onReturn()));
      case RegionCommand.HasLeases it -> it.reply().complete(grants.hasLeases());
      case RegionCommand.ListUnowned it -> it.reply().complete(Unowned.among(holdings));
      case RegionCommand.Register it ->
          reclaimer.answer(
              it.reply(),
              () ->
                  open(
                      it.segment().byteSize(),
                      it.placing(),
                      holding -> source.adopt(holding, it.segment())));
      case RegionCommand.RegisterCuda it ->
          reclaimer.answer(
              it.reply(),
              () ->
                  open(
                      it.size(),
                      it.placing(),
                      holding ->
                          source
                              .adoptCuda(
                                  holding,
                                  it.address(),
                                  it.ordinal(),
                                  context.getExecutionContext())
                              .thenApply(
                                  memory -> {
                                    gpus.place(holding, it.ordinal(), it.placing().nic() != null);
                                    return memory;
                                  })));
      case RegionCommand.Pin it -> {
        source.pin(it.holding(), it.gpu());
        it.reply().complete(Done.done());
      }
      case RegionCommand.AddGrant it ->
          reclaimer.answer(it.reply(), () -> grants.share(it.holding(), it.whole(), it.share()));
      case RegionCommand.Revoke it ->
          Stages.answer(it.reply(), () -> grants.revoke(it.holding(), it.handle()));
      case RegionCommand.HandOver it -> reclaimer.answer(it.reply(), () -> handOver(it));
      case RegionCommand.ReleaseHandedOver it ->
          Stages.answer(
              it.reply(),
              () ->
                  grants
                      .recall(it.handle())
                      .orElseGet(
                          () -> releaseAll(grants.releasableBy(it.handle()).stream().toList())));
      case RegionCommand.Release it -> release(it.holding());
      case RegionCommand.OwnerStopped it ->
          List.copyOf(owners.of(it.owner())).forEach(this::release);
      case RegionCommand.Close it -> {
        closed = true;
        Stages.answer(it.reply(), () -> releaseAll(holdings));
      }
    }
  }

  /** The stage from {@code memory} completes inside this actor. */
  private CompletableFuture<RdmaRegion> open(
      long size, Placing placing, Function<Holding, CompletableFuture<MemorySegment>> memory) {
    if (closed) {
      throw node.shutDown();
    }
    if (devices.open().isEmpty()) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "none of the transports that remora.transport allows works here: "
              + String.join("; ", devices.missing().values()));
    }
    int nic = placing.nic() == null ? 0 : devices.nicNumber().applyAsInt(placing.nic());
    owners.requireWatchable(placing.lifetime().owner());
    Holding holding = new Holding(size);
    budget.take(holding, placing.holder());
    holding.nic = nic;
    holdings.add(holding);
    CompletableFuture<RdmaRegion> opening =
        Stages.done()
            .thenCompose(_ -> memory.apply(holding))
            .thenCompose(
                segment ->
                    grants
                        .addWhole(holding, segment)
                        .thenApply(buffer -> begin(holding, placing.lifetime(), segment, buffer)));
    holding.opening = opening;
    return opening.exceptionallyCompose(
        failure -> {
          release(holding);
          return holding.released.thenCompose(_ -> CompletableFuture.failedFuture(failure));
        });
  }

  private RdmaRegion begin(
      Holding holding, Lifetime lifetime, MemorySegment segment, RdmaBuffer buffer) {
    if (!holding.releasing) {
      holding.lease.start(mailbox, lifetime.lease(), () -> release(holding));
      if (lifetime.owner() != null) {
        owners.add(holding, lifetime.owner());
      }
    }
    return new Region(segment, buffer, holding, context.getSelf(), promises);
  }

  /**
   * The owner is dropped at once, because it may well stop as soon as it has asked. It comes back
   * if the handle cannot be made.
   */
  private CompletableFuture<RdmaBuffer> handOver(RegionCommand.HandOver request) {
    Holding holding = request.holding();
    var shared =
        grants.share(
            holding, request.whole(), new Share(request.whole().isReadOnly(), 0, Share.ALL, null));
    ActorRef<?> owner = holding.owner;
    owners.remove(holding);
    return shared
        .whenComplete(
            (buffer, failure) -> {
              if (holding.releasing) {
                return;
              }
              if (failure == null) {
                owners.remove(holding);
                holding.lease.start(mailbox, request.lease(), () -> release(holding));
                grants.markHandedOver(holding, buffer);
              } else if (owner != null && holding.handedOverKeys.isEmpty()) {
                owners.add(holding, owner);
              }
            })
        .thenApply(
            buffer -> {
              if (holding.releasing) {
                throw new TransportException(
                    Fault.STALE_HANDLE, "the region was released meanwhile");
              }
              return buffer;
            });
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
    if (holding.pooled) {
      reclaimer.onReleasing(holding);
    }
    holding.lease.cancel();
    owners.remove(holding);
    if (holding.opening.isDone()) {
      withdraw(holding);
    } else {
      mailbox.whenDone(holding.opening, () -> withdraw(holding));
    }
  }

  private void withdraw(Holding holding) {
    var unreachable = Stages.all(List.of(grants.withdrawAll(holding), releaseAll(holding.aliases)));
    mailbox.whenDone(
        unreachable, () -> mailbox.whenDone(source.free(holding), () -> forget(holding)));
  }

  private void forget(Holding holding) {
    source.forget(holding);
    grants.forget(holding);
    reclaimer.forget(holding);
    holdings.remove(holding);
    budget.giveBack(holding);
    holding.released.complete(Done.done());
  }
}
