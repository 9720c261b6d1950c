package dev.remora.internal.memory;

import static dev.remora.RdmaInternals.handleOf;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.Share;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant.Purpose;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Makes and withdraws the grants on regions. It lives inside the {@link Regions} actor. */
final class Grants {
  private static final Logger LOG = LoggerFactory.getLogger(Grants.class);

  private final AtomicBoolean warnedOfStaging = new AtomicBoolean();
  private final Node node;
  private final Devices devices;
  private final Mailbox mailbox;

  /** The regions that a handle's holder may release, by the key of that handle. */
  private final Map<Long, RegionState> handedOver = new HashMap<>();

  /** The pooled regions behind offers and lent staging windows, by the grant's key. */
  private final Map<Long, RegionState> lent = new HashMap<>();

  /** The region of every grant, by its key. */
  private final Map<Long, RegionState> regions = new HashMap<>();

  Grants(Node node, Devices devices, Mailbox mailbox) {
    this.node = node;
    this.devices = devices;
    this.mailbox = mailbox;
  }

  /** Makes a new region's own grant. The stage completes as that of {@link #serve} does. */
  CompletableFuture<RdmaBuffer> addWhole(RegionState region, MemorySegment memory) {
    RegisteredGrant whole =
        start(region, memory, region.pooled ? Purpose.INTERNAL : Purpose.HANDLE, null);
    region.parent = new ParentGrant(whole);
    return serve(region, whole, null);
  }

  /** Makes a further grant: a memory window where the NICs have one, since that pins nothing. */
  private CompletableFuture<RdmaBuffer> add(
      RegionState region, MemorySegment memory, @Nullable Duration lease) {
    ParentGrant parent = requireNonNull(region.parent);
    RegisteredGrant within = parent.current();
    Supplier<CompletableFuture<RdmaBuffer>> registered =
        () -> serve(region, start(region, memory, Purpose.HANDLE, within), lease);
    if (parent.takesWindow(memory.byteSize())) {
      return serve(region, start(region, memory, Purpose.WINDOW, within), lease)
          .exceptionallyCompose(
              failure ->
                  region.releasing ? CompletableFuture.failedFuture(failure) : registered.get());
    }
    var made = registered.get();
    if (parent.tryBeginRenewal(memory.byteSize())) {
      RegisteredGrant next = start(region, within.grant().memory(), Purpose.INTERNAL, null);
      var _ =
          serve(region, next, null)
              .thenCompose(
                  _ ->
                      parent
                          .replace(next)
                          .map(old -> withdraw(region, old))
                          .orElseGet(Stages::done));
    }
    return made;
  }

  private RegisteredGrant start(
      RegionState region, MemorySegment memory, Purpose purpose, @Nullable RegisteredGrant parent) {
    return new RegisteredGrant(node.grants(), devices, mailbox, region, memory, purpose, parent);
  }

  /**
   * Grants part of a pooled region, as an offer or a staging window. If that succeeds, {@code
   * returned} completes once the grant is withdrawn.
   */
  CompletableFuture<RdmaBuffer> lend(
      RegionState region, MemorySegment memory, Duration lease, CompletableFuture<Done> returned) {
    if (region.releasing) {
      throw node.shutDown();
    }
    return add(region, memory, lease)
        .thenApply(
            buffer -> {
              if (region.releasing) {
                throw node.shutDown();
              }
              RegisteredGrant grant =
                  requireNonNull(region.grants.get(handleOf(buffer).grant().key()));
              lent.put(grant.key(), region);
              grant.onReturn =
                  () -> {
                    lent.remove(grant.key());
                    returned.complete(Done.done());
                  };
              return buffer;
            });
  }

  /** See {@link RegionCommand.LendPart}. */
  CompletableFuture<Loan> lendPart(Handle handle, boolean isTarget) {
    // The pin keeps the handle's withdrawal from ending before that knows of the loan.
    var pinned = Pins.pin(node, handle, isTarget);
    RegionState region = regions.get(pinned.key());
    if (region == null || region.releasing) {
      pinned.release();
      throw new TransportException(Fault.STALE_HANDLE, "its region has been released");
    }
    RegisteredGrant whole = requireNonNull(region.grants.get(pinned.key()));
    MemorySegment part = pinned.memory().asSlice(handle.offset(), handle.size()).asReadOnly();
    return Stages.attempt(() -> add(region, part, null))
        .thenCompose(
            buffer -> {
              RegisteredGrant grant = region.grants.get(handleOf(buffer).grant().key());
              if (grant == null || pinned.isRevoked()) {
                return (grant == null ? Stages.done() : withdraw(region, grant))
                    .<Loan>thenApply(
                        _ -> {
                          throw new TransportException(
                              Fault.STALE_HANDLE, "it has been released or revoked");
                        });
              }
              whole.loans.add(grant);
              var _ = grant.gone.thenRun(() -> whole.loans.remove(grant));
              return CompletableFuture.completedFuture(
                  new Loan(
                      buffer,
                      grant.gone,
                      () ->
                          mailbox.execute(
                              () -> {
                                var _ = withdraw(region, grant);
                              })));
            })
        .whenComplete((_, _) -> pinned.release());
  }

  boolean hasLeases() {
    return !lent.isEmpty() || !handedOver.isEmpty();
  }

  /** Withdraws the offer or lent window behind a handle; empty for any other handle. */
  Optional<CompletableFuture<Done>> recall(Handle handle) {
    return Optional.ofNullable(lent.get(handle.grant().key()))
        .map(region -> revoke(region, handle));
  }

  /**
   * Waits for the grant's registrations and starts its lease, or withdraws it if one fails. The
   * stage completes inside the actor.
   */
  private CompletableFuture<RdmaBuffer> serve(
      RegionState region, RegisteredGrant grant, @Nullable Duration lease) {
    region.grants.put(grant.key(), grant);
    regions.put(grant.key(), region);
    var made = new CompletableFuture<RdmaBuffer>();
    mailbox.whenDone(
        grant.handle(node.id(), this::reportStaging),
        handle -> {
          if (!region.releasing) {
            grant.lease.start(
                mailbox,
                lease,
                () -> {
                  var _ = withdraw(region, grant);
                });
          }
          made.complete(RdmaInternals.buffer(handle));
        },
        failure ->
            mailbox.whenDone(withdraw(region, grant), () -> made.completeExceptionally(failure)));
    return made;
  }

  CompletableFuture<RdmaBuffer> share(RegionState region, MemorySegment whole, Share share) {
    if (region.releasing) {
      throw new TransportException(Fault.STALE_HANDLE, "the region has been released");
    }
    if (region.gpu == null) {
      Segments.checkRegistrable(whole);
    }
    long size = share.size() == Share.ALL ? whole.byteSize() : share.size();
    if (share.offset() > whole.byteSize() - size) {
      throw new TransportException(
          Fault.INVALID,
          "a grant of %d bytes at offset %d does not fit in a region of %d bytes"
              .formatted(size, share.offset(), whole.byteSize()));
    }
    if (whole.isReadOnly() && !share.readOnly()) {
      throw new TransportException(
          Fault.ACCESS_DENIED, "the region is read-only; share it with Grant.readOnly()");
    }
    MemorySegment part = whole.asSlice(share.offset(), size);
    return add(region, share.readOnly() ? part.asReadOnly() : part, share.lease());
  }

  /** Lets the holders of a handle release its region. */
  void markHandedOver(RegionState region, RdmaBuffer buffer) {
    long key = handleOf(buffer).grant().key();
    if (region.grants.containsKey(key)) {
      handedOver.put(key, region);
      region.handedOverKeys.add(key);
    }
  }

  /** The region that a handle may release, unless the handle is dead already. */
  Optional<RegionState> releasableBy(Handle handle) {
    RegionState region = handedOver.get(handle.grant().key());
    if (region == null && isAlive(handle)) {
      throw new TransportException(
          Fault.ACCESS_DENIED,
          handle
              + " did not come from offer or handOver, so only its region's own release() frees"
              + " it");
    }
    return Optional.ofNullable(region);
  }

  CompletableFuture<Done> revoke(RegionState region, Handle handle) {
    RegisteredGrant grant = region.grants.get(handle.grant().key());
    if (!node.is(handle.owner()) || (grant == null && isAlive(handle))) {
      throw new TransportException(Fault.INVALID, handle + " is not a handle to this region");
    }
    if (grant == null) {
      return Stages.done();
    }
    handedOver.remove(grant.key());
    region.handedOverKeys.remove(grant.key());
    return withdraw(region, grant);
  }

  CompletableFuture<Done> withdrawAll(RegionState region) {
    return Stages.all(
        List.copyOf(region.grants.values()).stream().map(it -> withdraw(region, it)).toList());
  }

  /**
   * Drops a released region's handed-over keys. They stay until then, so that a second release
   * waits for the first.
   */
  void forget(RegionState region) {
    region.handedOverKeys.forEach(handedOver::remove);
  }

  private CompletableFuture<Done> withdraw(RegionState region, RegisteredGrant grant) {
    grant.lease.cancel();
    var loans =
        Stages.all(List.copyOf(grant.loans).stream().map(it -> withdraw(region, it)).toList());
    return grant.withdraw(
        loans,
        () -> {
          region.grants.remove(grant.key());
          regions.remove(grant.key());
        });
  }

  private void reportStaging(String why) {
    LOG.atLevel(warnedOfStaging.getAndSet(true) ? Level.DEBUG : Level.WARN)
        .log("GPU memory is staged through host memory, because {}", why);
  }

  private boolean isAlive(Handle handle) {
    return node.grants().find(handle.grant().slot(), handle.grant().key()) != null;
  }
}
