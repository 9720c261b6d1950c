package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Share;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.transport.memory.GpuMemory;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

/** A message for the {@link Regions} actor. */
public sealed interface RegionCommand {

  /** See {@code Rdma.allocate}. */
  record Allocate(long size, RegionSpec spec, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.register}. */
  record Register(MemorySegment segment, RegionSpec spec, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.registerCuda}. */
  record RegisterCuda(
      long address, long size, int ordinal, RegionSpec spec, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.release}. The handle is one of this node's. */
  record ReleaseHandedOver(Handle handle, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  /** Releases every region, and refuses new ones. */
  record Close(CompletableFuture<Done> reply) implements RegionCommand, Asking {}

  /** Asks whether any offer or hand-over is still waiting for its release. */
  record HasLeases(CompletableFuture<Boolean> reply) implements RegionCommand, Asking {}

  /** Lists the regions and offers without an owner, for the test kit's leak check. */
  record ListUnowned(CompletableFuture<List<Unowned>> reply) implements RegionCommand, Asking {}

  record AllocatePooled(long size, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** Page-locks a pooled region, for fast copies to and from GPUs. */
  record Pin(RegionState region, GpuMemory gpu, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  /**
   * Grants part of a pooled region. If that succeeds, {@code returned} completes once the grant is
   * withdrawn.
   */
  record Lend(
      RegionState region,
      MemorySegment memory,
      Duration lease,
      CompletableFuture<Done> returned,
      CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  record AddGrant(
      RegionState region, MemorySegment whole, Share share, CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  /** Fails if the handle is stale, or if {@code isTarget} and it may not be written. */
  record LendPart(Handle handle, boolean isTarget, CompletableFuture<Loan> reply)
      implements RegionCommand, Asking {}

  record Revoke(RegionState region, Handle handle, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  record HandOver(
      RegionState region, MemorySegment whole, Duration lease, CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  record Release(RegionState region) implements RegionCommand {}

  record OwnerStopped(ActorRef<?> owner) implements RegionCommand {}
}
