package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.Placing;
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
  record Allocate(
      long size, boolean hugePages, Placing placing, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.register}. */
  record Register(MemorySegment segment, Placing placing, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.registerCuda}. */
  record RegisterCuda(
      long address, long size, int ordinal, Placing placing, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  /** See {@code Rdma.release}. The handle is one of this node's. */
  record ReleaseHandedOver(Handle handle, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  /** Releases every region, and refuses new ones. */
  record Close(CompletableFuture<Done> reply) implements RegionCommand, Asking {}

  /** Asks whether any offer or hand-over is still waiting for its release. */
  record HasLeases(CompletableFuture<Boolean> reply) implements RegionCommand, Asking {}

  /** Asks for what a test may have leaked. */
  record ListUnowned(CompletableFuture<List<Unowned>> reply) implements RegionCommand, Asking {}

  record AllocatePooled(long size, CompletableFuture<RdmaRegion> reply)
      implements RegionCommand, Asking {}

  record Pin(Holding holding, GpuMemory gpu, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  record Lend(
      Holding holding,
      MemorySegment memory,
      Duration lease,
      Runnable onReturn,
      CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  record AddGrant(
      Holding holding, MemorySegment whole, Share share, CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  record Revoke(Holding holding, Handle handle, CompletableFuture<Done> reply)
      implements RegionCommand, Asking {}

  record HandOver(
      Holding holding, MemorySegment whole, Duration lease, CompletableFuture<RdmaBuffer> reply)
      implements RegionCommand, Asking {}

  record Release(Holding holding) implements RegionCommand {}

  record OwnerStopped(ActorRef<?> owner) implements RegionCommand {}
}
