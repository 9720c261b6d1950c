package dev.remora.internal.memory;

import dev.remora.internal.runtime.Alarm;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.GpuMemory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** The state of one region. Only the {@link Regions} actor touches it. */
final class RegionState {
  final long size;
  final CompletableFuture<Done> released = new CompletableFuture<>();

  /**
   * Completes when no device serves the memory: at the release, or before it if its arena closes.
   */
  final CompletableFuture<Done> unreachable = released.copy();

  /** Regions that were registered over this one's allocated memory, and so must go first. */
  final Set<RegionState> aliases = new HashSet<>();

  /** Null for registered memory, and until the allocation has succeeded. */
  @Nullable Block block;

  @Nullable RegionState aliasOf;
  @Nullable ActorRef<?> owner;

  /** By key. A grant stays until it has been withdrawn from every device. */
  final Map<Long, RegisteredGrant> grants = new HashMap<>();

  final Set<Long> handedOverKeys = new HashSet<>();
  final Alarm lease = new Alarm();

  /** Completes when the region's creation has succeeded or failed. */
  CompletableFuture<?> opening = Stages.done();

  boolean releasing;

  /** Whether the region belongs to the {@link Pool}, and not to a user. */
  boolean pooled;

  /** The number of the NIC that serves the region beside the main one, or zero. */
  int nic;

  @Nullable GpuMemory gpu;

  /** Whether the region is GPU memory that is registered with no NIC. */
  boolean staged;

  /** Null until the region's own grant has been started. */
  @Nullable ParentGrant parent;

  /** The region's GPU context, or the CUDA driver's lock on its pages. */
  @Nullable Releasable cudaResource;

  RegionState(long size) {
    this.size = size;
  }

  /** Whether the user can free or reuse the memory once the actor system has terminated. */
  boolean isUsersHostMemory() {
    return block == null && aliasOf == null && gpu == null;
  }

  /** Releases the region once all actors and links are gone. False if the caller must try again. */
  boolean tryReleaseAfterStop() {
    boolean free =
        aliases.stream().allMatch(RegionState::tryReleaseAfterStop)
            && grants.values().stream().allMatch(RegisteredGrant::tryWithdrawAfterStop)
            && (cudaResource == null || cudaResource.tryRelease())
            && (block == null
                || (ArenaWatch.cutOff(block.segment().scope()).isDone() && block.tryRelease()));
    if (free) {
      released.complete(Done.done());
    }
    return free;
  }
}
