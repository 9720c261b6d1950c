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

  private final AtomicBoolean toldOfStaging = new AtomicBoolean();
  private final Node node;
  private final Devices devices;
  private final Mailbox mailbox;

  /** The regions that a handle's holder may release, by the key of that handle. */
  private final Map<Long, Holding> handedOver = new HashMap<>();

  /** The pooled regions that are on offer, by the key of the offer. */
  private final Map<Long, Holding> lent = new HashMap<>();

  Grants(Node node, Devices devices, Mailbox mailbox) {
    this.node = node;
    this.devices = devices;
    this.mailbox = mailbox;
  }

  /** Makes a new region's own grant. The stage completes as that of {@link #serve} does. */
  CompletableFuture<RdmaBuffer> addWhole(Holding holding, MemorySegment memory) {
    ServedGrant whole =
        start(holding, memory, holding.pooled ? Purpose.INTERNAL : Purpose.HANDLE, null);
    holding.cover = new Cover(whole);
    return serve(holding, whole, null);
  }

  /** Makes a further grant: a memory window where the NICs have one, since that pins nothing. */
  private CompletableFuture<RdmaBuffer> add(
      Holding holding, MemorySegment memory, @Nullable Duration lease) {
    Cover cover = requireNonNull(holding.cover);
    ServedGrant within = cover.current();
    Supplier<CompletableFuture<RdmaBuffer>> registered =
        () -> serve(holding, start(holding, memory, Purpose.HANDLE, within), lease);
    if (cover.takesWindow(memory.byteSize())) {
      return serve(holding, start(holding, memory, Purpose.WINDOW, within), lease)
          .exceptionallyCompose(
              failure ->
                  holding.releasing ? CompletableFuture.failedFuture(failure) : registered.get());
    }
    var made = registered.get();
    if (cover.tryBeginRenewal(memory.byteSize())) {
      ServedGrant next = start(holding, within.grant().memory(), Purpose.INTERNAL, null);
      var _ =
          serve(holding, next, null)
              .thenCompose(
                  _ ->
                      cover
                          .replace(next)
                          .map(old -> withdraw(holding, old))
                          .orElseGet(Stages::done));
    }
    return made;
  }

  private ServedGrant start(
      Holding holding, MemorySegment memory, Purpose purpose, @Nullable ServedGrant cover) {
    return new ServedGrant(node.grants(), devices, mailbox, holding, memory, purpose, cover);
  }

  /**
   * Makes an offer, or a window for staging. If that succeeds, {@code onReturn} runs when it has
   * ended.
   */
  CompletableFuture<RdmaBuffer> lend(
      Holding holding, MemorySegment memory, Duration lease, Runnable onReturn) {
    if (holding.releasing) {
      throw node.shutDown();
    }
    return add(holding, memory, lease)
        .thenApply(
            buffer -> {
              if (holding.releasing) {
                throw node.shutDown();
              }
              ServedGrant grant =
                  requireNonNull(holding.grants.get(handleOf(buffer).grant().key()));
              lent.put(grant.key(), holding);
              grant.onReturn =
                  () -> {
                    lent.remove(grant.key());
                    onReturn.run();
                  };
              return buffer;
            });
  }

  boolean hasLeases() {
    return !lent.isEmpty() || !handedOver.isEmpty();
  }

  /** Ends the offer that a handle is of, if it is of one. */
  Optional<CompletableFuture<Done>> recall(Handle handle) {
    return Optional.ofNullable(lent.get(handle.grant().key()))
        .map(holding -> revoke(holding, handle));
  }

  /** The stage completes inside the actor, and leaves nothing behind if it fails. */
  private CompletableFuture<RdmaBuffer> serve(
      Holding holding, ServedGrant grant, @Nullable Duration lease) {
    holding.grants.put(grant.key(), grant);
    var made = new CompletableFuture<RdmaBuffer>();
    mailbox.whenDone(
        grant.handle(node.id(), this::reportStaging),
        handle -> {
          if (!holding.releasing) {
            grant.lease.start(
                mailbox,
                lease,
                () -> {
                  var _ = withdraw(holding, grant);
                });
          }
          made.complete(RdmaInternals.buffer(handle));
        },
        failure ->
            mailbox.whenDone(withdraw(holding, grant), () -> made.completeExceptionally(failure)));
    return made;
  }

  CompletableFuture<RdmaBuffer> share(Holding holding, MemorySegment whole, Share share) {
    if (holding.releasing) {
      throw new TransportException(Fault.STALE_HANDLE, "the region has been released");
    }
    if (holding.gpu == null) {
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
    return add(holding, share.readOnly() ? part.asReadOnly() : part, share.lease());
  }

  /** Lets the holders of a handle release its region. */
  void markHandedOver(Holding holding, RdmaBuffer buffer) {
    long key = handleOf(buffer).grant().key();
    if (holding.grants.containsKey(key)) {
      handedOver.put(key, holding);
      holding.handedOverKeys.add(key);
    }
  }

  /** The region that a handle may release, unless the handle is dead already. */
  Optional<Holding> releasableBy(Handle handle) {
    Holding holding = handedOver.get(handle.grant().key());
    if (holding == null && isAlive(handle)) {
      throw new TransportException(
          Fault.ACCESS_DENIED,
          handle
              + " did not come from offer or handOver, so only its region's own release() frees"
              + " it");
    }
    return Optional.ofNullable(holding);
  }

  CompletableFuture<Done> revoke(Holding holding, Handle handle) {
    ServedGrant grant = holding.grants.get(handle.grant().key());
    if (!node.is(handle.owner()) || (grant == null && isAlive(handle))) {
      throw new TransportException(Fault.INVALID, handle + " is not a handle to this region");
    }
    if (grant == null) {
      return Stages.done();
    }
    handedOver.remove(grant.key());
    holding.handedOverKeys.remove(grant.key());
    return withdraw(holding, grant);
  }

  CompletableFuture<Done> withdrawAll(Holding holding) {
    return Stages.all(
        List.copyOf(holding.grants.values()).stream().map(it -> withdraw(holding, it)).toList());
  }

  /** The region has been released. Until then, a second release waits for the first. */
  void forget(Holding holding) {
    holding.handedOverKeys.forEach(handedOver::remove);
  }

  private CompletableFuture<Done> withdraw(Holding holding, ServedGrant grant) {
    grant.lease.cancel();
    return grant.withdraw(() -> holding.grants.remove(grant.key()));
  }

  private void reportStaging(String why) {
    LOG.atLevel(toldOfStaging.getAndSet(true) ? Level.DEBUG : Level.WARN)
        .log("GPU memory is staged through host memory, because {}", why);
  }

  private boolean isAlive(Handle handle) {
    return node.grants().find(handle.grant().slot(), handle.grant().key()) != null;
  }
}
