package dev.remora.internal.memory;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Alarm;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/** A grant with its registration at each device. Used inside the {@link Regions} actor only. */
final class RegisteredGrant {
  final Alarm lease = new Alarm();

  /** The grants that were made from this one's handle, and are withdrawn with it. */
  final Set<RegisteredGrant> loans = new HashSet<>();

  /** Completes inside the actor, when the grant has been withdrawn. */
  final CompletableFuture<Done> gone = new CompletableFuture<>();

  /** For an offer or a lent window: runs when the grant has been withdrawn. */
  @Nullable Runnable onReturn;

  private final GrantTable table;
  private final Mailbox mailbox;
  private final Grant grant;
  private final Map<DeviceRef, CompletableFuture<Releasable>> registrations = new LinkedHashMap<>();

  /** The number of each further NIC that registers the grant. */
  private final Map<DeviceRef, Integer> nics = new HashMap<>();

  /** The registrations without which there is no handle. */
  private final List<CompletableFuture<?>> needed = new ArrayList<>();

  private @Nullable CompletableFuture<Done> withdrawn;

  /**
   * Starts to register {@code memory}, which is part of the region, with every device that can
   * serve it.
   */
  RegisteredGrant(
      GrantTable table,
      Devices devices,
      Mailbox mailbox,
      RegionState region,
      MemorySegment memory,
      Grant.Purpose purpose,
      @Nullable RegisteredGrant parent) {
    this.table = table;
    this.mailbox = mailbox;
    GpuMemory gpu = region.gpu;
    Grant added =
        table.add(
            memory,
            gpu == null
                ? null
                : gpu.slice(memory.address() - gpu.segment().address(), memory.byteSize()),
            purpose,
            parent == null ? null : parent.grant);
    this.grant = added;
    for (DeviceRef device : devices.open().values()) {
      if (gpu == null || (!region.staged && device.transport().equals(Devices.VERBS))) {
        registrations.put(device, device.register(added));
      }
    }
    needed.addAll(registrations.values());
    added.placeOn(region.nic);
    int striped = gpu == null ? devices.stripedNics().size() : 0;
    for (int nic = 1; nic <= devices.otherNics().size(); nic++) {
      if (nic == region.nic || nic < striped) {
        DeviceRef device = devices.otherNics().get(nic - 1);
        CompletableFuture<Releasable> made = device.register(added.addCopy(nic));
        registrations.put(device, made);
        nics.put(device, nic);
        // A window that fails is made again as a registration. Else the other NICs do without this
        // one.
        needed.add(
            nic == region.nic || purpose == Grant.Purpose.WINDOW
                ? made
                : made.handle((_, _) -> Done.done()));
      }
    }
  }

  Grant grant() {
    return grant;
  }

  long size() {
    return grant.memory().byteSize();
  }

  long key() {
    return grant.key();
  }

  /**
   * The handle, once every device serves it. After a failure, the caller must still withdraw the
   * grant. GPU memory that a NIC refuses is staged instead, and {@code onStaged} is told why.
   */
  CompletableFuture<Handle> handle(NodeId owner, Consumer<String> onStaged) {
    MemorySegment memory = grant.memory();
    return Stages.all(needed)
        .exceptionallyCompose(
            failure -> {
              if (grant.gpu() == null) {
                return CompletableFuture.failedFuture(failure);
              }
              onStaged.accept(TransportException.from(failure).getMessage());
              return Stages.done();
            })
        .thenApply(_ -> new Handle(owner, grant.ref(), 0, memory.byteSize()));
  }

  /**
   * Revokes and deregisters the grant. The stage never fails, and completes when no byte can move
   * through the grant. {@code forget} runs once, inside the actor, just before.
   */
  CompletableFuture<Done> withdraw(CompletableFuture<Done> loansEnded, Runnable forget) {
    if (withdrawn == null) {
      for (DeviceRef device : registrations.keySet()) {
        device.bar(grant.on(nics.getOrDefault(device, 0)));
      }
      // Peers are shut out now. The registrations stay until this node's own operations have ended.
      withdrawn =
          grant
              .revoke()
              .toCompletableFuture()
              .thenCompose(_ -> loansEnded)
              .thenCompose(_ -> deregister())
              .thenApplyAsync(_ -> freeSlot(forget), mailbox);
    }
    return withdrawn;
  }

  /**
   * Takes the grant from every device because its memory is about to be freed. Local operations get
   * a second to end, since a NIC breaks the connection of one that loses its registration.
   *
   * <p>The timer is not the node's clock, whose actions need the default dispatcher: the thread
   * that closes the arena, and waits for this stage, may be that dispatcher's last.
   */
  CompletableFuture<Done> cutOff() {
    return Stages.all(List.of(grant.revoke().toCompletableFuture()))
        .completeOnTimeout(Done.done(), 1, TimeUnit.SECONDS)
        .thenCompose(_ -> deregister());
  }

  /**
   * Deregisters the grant once all actors have stopped. False while a same-host peer is copying.
   */
  boolean tryWithdrawAfterStop() {
    return registrations.values().stream()
        .filter(registration -> registration.state() == Future.State.SUCCESS)
        .allMatch(registration -> registration.resultNow().tryRelease());
  }

  private CompletableFuture<Done> deregister() {
    List<CompletableFuture<Done>> releases = new ArrayList<>();
    registrations.forEach(
        (device, registration) ->
            releases.add(
                registration
                    .thenCompose(device::release)
                    .exceptionally(_ /* never registered */ -> Done.done())));
    return Stages.all(releases);
  }

  private Done freeSlot(Runnable forget) {
    table.remove(grant);
    forget.run();
    if (onReturn != null) {
      onReturn.run();
    }
    gone.complete(Done.done());
    return Done.done();
  }
}
