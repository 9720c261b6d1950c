package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.RegionSpec;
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
 * Creates, shares and releases a node's regions.
 *
 * <p>Memory is freed only after every grant on it has been withdrawn from every device.
 */
public final class Regions extends Actor<RegionCommand> {
  private static final RegionSpec POOLED =
      RegionSpec.of(null, "offer, read, write, files and staging");

  private final Node node;
  private final Devices devices;
  private final Promises promises;
  private final Set<RegionState> regions;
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
      RegionTable table) {
    super(context, node.clock());
    this.node = node;
    this.devices = devices;
    this.promises = promises;
    regions = table.regions;
    source = new MemorySource(devices, mailbox, this::release);
    budget = table.budget;
    reclaimer = new Reclaimer(table.pool, mailbox, this::releaseAll);
    grants = new Grants(node, devices, mailbox);
    owners = new Owners(context);
    gpus = new GpuPlacement(devices, node.settings().verbs().gpuDirect());
  }

  public static Behavior<RegionCommand> create(
      Node node, Devices devices, Promises promises, RegionTable table) {
    return Behaviors.setup(context -> new Regions(context, node, devices, promises, table));
  }

  @Override
  protected void onMessage(RegionCommand message) {
    switch (message) {
      case RegionCommand.Allocate(long size, RegionSpec spec, var reply) ->
          open(
              reply,
              MemorySource.footprint(size, spec.hugePages()),
              spec,
              region -> source.allocate(region, size, spec.hugePages()));
      case RegionCommand.AllocatePooled(long size, var reply) ->
          open(reply, size, POOLED, this::allocatePooled);
      case RegionCommand.Lend it ->
          reclaimer.answer(
              it.reply(), () -> grants.lend(it.region(), it.memory(), it.lease(), it.returned()));
      case RegionCommand.HasLeases it -> it.reply().complete(grants.hasLeases());
      case RegionCommand.ListUnowned it -> it.reply().complete(Unowned.among(regions));
      case RegionCommand.Register(MemorySegment segment, RegionSpec spec, var reply) ->
          open(reply, segment.byteSize(), spec, region -> source.adopt(region, segment));
      case RegionCommand.RegisterCuda it ->
          open(it.reply(), it.size(), it.spec(), region -> adoptCuda(region, it));
      case RegionCommand.Pin it -> {
        source.pin(it.region(), it.gpu());
        it.reply().complete(Done.done());
      }
      case RegionCommand.AddGrant it ->
          reclaimer.answer(it.reply(), () -> grants.share(it.region(), it.whole(), it.share()));
      case RegionCommand.LendPart it ->
          reclaimer.answer(it.reply(), () -> grants.lendPart(it.handle(), it.isTarget()));
      case RegionCommand.Revoke it ->
          Stages.answer(it.reply(), () -> grants.revoke(it.region(), it.handle()));
      case RegionCommand.HandOver it -> reclaimer.answer(it.reply(), () -> handOver(it));
      case RegionCommand.ReleaseHandedOver it ->
          Stages.answer(
              it.reply(),
              () ->
                  grants
                      .recall(it.handle())
                      .orElseGet(
                          () -> releaseAll(grants.releasableBy(it.handle()).stream().toList())));
      case RegionCommand.Release it -> release(it.region());
      case RegionCommand.OwnerStopped it ->
          List.copyOf(owners.of(it.owner())).forEach(this::release);
      case RegionCommand.Close it -> {
        closed = true;
        Stages.answer(it.reply(), () -> releaseAll(regions));
      }
    }
  }

  private CompletableFuture<MemorySegment> allocatePooled(RegionState region) {
    region.pooled = true;
    return source.allocate(region, region.size, false);
  }

  private CompletableFuture<MemorySegment> adoptCuda(
      RegionState region, RegionCommand.RegisterCuda request) {
    return source
        .adoptCuda(region, request.address(), request.ordinal(), context.getExecutionContext())
        .thenApply(
            memory -> {
              gpus.place(region, request.ordinal(), request.spec().nic() != null);
              return memory;
            });
  }

  /** The stage from {@code memory} completes inside this actor. */
  private void open(
      CompletableFuture<RdmaRegion> reply,
      long size,
      RegionSpec spec,
      Function<RegionState, CompletableFuture<MemorySegment>> memory) {
    reclaimer.answer(reply, () -> tryOpen(size, spec, memory));
  }

  private CompletableFuture<RdmaRegion> tryOpen(
      long size, RegionSpec spec, Function<RegionState, CompletableFuture<MemorySegment>> memory) {
    if (closed) {
      throw node.shutDown();
    }
    if (devices.open().isEmpty()) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "none of the transports that remora.transport allows works here: "
              + String.join("; ", devices.missing().values()));
    }
    int nic = spec.nic() == null ? 0 : devices.nicNumber().applyAsInt(spec.nic());
    owners.requireWatchable(spec.owner());
    RegionState region = new RegionState(size);
    budget.take(region, spec.holder());
    region.nic = nic;
    regions.add(region);
    CompletableFuture<RdmaRegion> opening =
        Stages.done()
            .thenCompose(_ -> memory.apply(region))
            .thenCompose(
                segment ->
                    grants
                        .addWhole(region, segment)
                        .thenApply(buffer -> begin(region, spec, segment, buffer)));
    region.opening = opening;
    return opening.exceptionallyCompose(
        failure -> {
          release(region);
          return region.released.thenCompose(_ -> CompletableFuture.failedFuture(failure));
        });
  }

  private RdmaRegion begin(
      RegionState region, RegionSpec spec, MemorySegment segment, RdmaBuffer buffer) {
    if (!region.releasing) {
      region.lease.start(mailbox, spec.lease(), () -> release(region));
      if (spec.owner() != null) {
        owners.add(region, spec.owner());
      }
    }
    return new Region(segment, buffer, region, context.getSelf(), promises);
  }

  /**
   * Drops the owner at once, because it may stop as soon as it has asked. The owner is restored if
   * the handle cannot be made.
   */
  private CompletableFuture<RdmaBuffer> handOver(RegionCommand.HandOver request) {
    RegionState region = request.region();
    var shared =
        grants.share(
            region, request.whole(), new Share(request.whole().isReadOnly(), 0, Share.ALL, null));
    ActorRef<?> owner = region.owner;
    owners.remove(region);
    return shared
        .whenComplete(
            (buffer, failure) -> {
              if (region.releasing) {
                return;
              }
              if (failure == null) {
                owners.remove(region);
                region.lease.start(mailbox, request.lease(), () -> release(region));
                grants.markHandedOver(region, buffer);
              } else if (owner != null && region.handedOverKeys.isEmpty()) {
                owners.add(region, owner);
              }
            })
        .thenApply(
            buffer -> {
              if (region.releasing) {
                throw new TransportException(
                    Fault.STALE_HANDLE, "the region was released meanwhile");
              }
              return buffer;
            });
  }

  private CompletableFuture<Done> releaseAll(Collection<RegionState> some) {
    List<RegionState> copy = List.copyOf(some);
    copy.forEach(this::release);
    return Stages.all(copy.stream().map(region -> region.released).toList());
  }

  private void release(RegionState region) {
    if (region.releasing) {
      return;
    }
    region.releasing = true;
    if (region.pooled) {
      reclaimer.onReleasing(region);
    }
    region.lease.cancel();
    owners.remove(region);
    if (region.opening.isDone()) {
      withdraw(region);
    } else {
      mailbox.whenDone(region.opening, () -> withdraw(region));
    }
  }

  private void withdraw(RegionState region) {
    var unreachable = Stages.all(List.of(grants.withdrawAll(region), releaseAll(region.aliases)));
    mailbox.whenDone(
        unreachable, () -> mailbox.whenDone(source.free(region), () -> forget(region)));
  }

  private void forget(RegionState region) {
    source.forget(region);
    grants.forget(region);
    reclaimer.forget(region);
    regions.remove(region);
    budget.giveBack(region);
    region.released.complete(Done.done());
  }
}
