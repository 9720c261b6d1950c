package dev.remora.internal.memory;

import dev.remora.internal.cuda.CudaMemory;
import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.ReleaseRetries;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.os.Pages;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/**
 * Provides and frees the memory of regions: from the device that allocates, from the process, or
 * from the user. Runs inside the {@link Regions} actor, where its stages for new memory complete.
 */
final class MemorySource {
  private static final long ALWAYS_PADDED_BYTES = 2 << 20;

  private final Optional<DeviceRef> device;
  private final Mailbox mailbox;
  private final ReleaseRetries retries;
  private final Prefaulter prefaulter;
  private final Consumer<RegionState> release;
  private final Map<MemorySegment.Scope, RegionState> allocations = new HashMap<>();

  MemorySource(Devices devices, Mailbox mailbox, Consumer<RegionState> release) {
    this.release = release;
    this.device = devices.open().values().stream().filter(DeviceRef::allocates).findFirst();
    this.mailbox = mailbox;
    this.retries = new ReleaseRetries(mailbox);
    this.prefaulter = new Prefaulter(mailbox, device.isPresent());
  }

  /**
   * The bytes that an allocation takes, with its padding to huge pages. Where huge pages are far
   * larger than 2 MiB, a region that would not fill half of one gets ordinary pages. A size that is
   * negative or would overflow is returned as it is, and refused later.
   */
  static long footprint(long size, boolean hugePages) {
    long padding = -size & (Pages.HUGE_BYTES - 1);
    return hugePages && size > 0 && padding <= Math.max(size, ALWAYS_PADDED_BYTES)
        ? Math.max(size, size + padding)
        : size;
  }

  /** Allocates the region's footprint, and returns its first {@code wanted} bytes. */
  CompletableFuture<MemorySegment> allocate(RegionState region, long wanted, boolean hugePages) {
    long size = region.size;
    var allocated = new CompletableFuture<MemorySegment>();
    mailbox.whenDone(
        device.isPresent()
            ? device.get().allocate(size)
            : CompletableFuture.completedFuture(
                hugePages && size >= Pages.HUGE_BYTES
                    ? Block.allocatePrivate(size, Pages.HUGE_BYTES)
                    : region.pooled
                        ? Block.allocatePrivate(size, Pages.BASE_BYTES)
                        : Block.allocatePrivate(size)),
        block -> {
          region.block = block;
          allocations.put(block.segment().scope(), region);
          Stages.answer(
              allocated,
              () ->
                  prefaulter
                      .prefault(region, block.segment(), hugePages)
                      .thenApply(_ -> block.segment().asSlice(0, wanted)));
        },
        allocated::completeExceptionally);
    return allocated;
  }

  /**
   * Takes the user's memory. If that is part of an allocated region, the new region becomes its
   * alias.
   */
  CompletableFuture<MemorySegment> adopt(RegionState region, MemorySegment segment) {
    Segments.checkRegistrable(segment);
    RegionState allocation = allocations.get(segment.scope());
    if (allocation != null) {
      if (allocation.releasing) {
        throw Segments.refusal(segment, "is being released");
      }
      allocation.aliases.add(region);
      region.aliasOf = allocation;
    } else {
      ArenaWatch.add(segment, region, () -> mailbox.execute(() -> onArenaClosed(region)));
    }
    return CompletableFuture.completedFuture(segment);
  }

  /**
   * Cuts the region's grants off. The arena's close cannot wait for the full release, which a
   * posted receive can delay without limit.
   */
  private void onArenaClosed(RegionState region) {
    release.accept(region);
    mailbox.whenDone(
        Stages.all(region.grants.values().stream().map(RegisteredGrant::cutOff).toList()),
        () -> region.unreachable.complete(Done.done()));
  }

  /**
   * Takes the user's GPU memory. Starting the driver can take a second, so that runs on {@code
   * executor}.
   */
  CompletableFuture<MemorySegment> adoptCuda(
      RegionState region, long address, int ordinal, Executor executor) {
    var adopted = new CompletableFuture<MemorySegment>();
    mailbox.whenDone(
        CompletableFuture.supplyAsync(
            () -> CudaMemory.open(address, region.size, ordinal), executor),
        memory -> {
          region.gpu = memory;
          region.cudaResource = memory;
          adopted.complete(memory.segment());
        },
        adopted::completeExceptionally);
    return adopted;
  }

  /**
   * Lets GPUs copy to a pooled region at full speed, for the rest of its life. The caller has
   * pinned the grant of {@code gpu}.
   */
  void pin(RegionState region, GpuMemory gpu) {
    if (region.cudaResource == null && region.block != null && !region.releasing) {
      region.cudaResource = gpu.pin(region.block.segment());
    }
  }

  CompletableFuture<Done> free(RegionState region) {
    if (region.cudaResource != null) {
      region.cudaResource.tryRelease();
    }
    Block block = region.block;
    if (block == null) {
      return Stages.done();
    }
    // Another node of this JVM may have registered the block.
    CompletableFuture<Done> unreachable = ArenaWatch.cutOff(block.segment().scope());
    return unreachable.thenComposeAsync(
        _ -> free(block), unreachable.isDone() ? Runnable::run : mailbox);
  }

  private CompletableFuture<Done> free(Block block) {
    if (device.isPresent()) {
      return device.get().release(block);
    }
    var freed = new CompletableFuture<Done>();
    retries.release(block, freed);
    return freed;
  }

  void forget(RegionState region) {
    if (region.block != null) {
      allocations.remove(region.block.segment().scope());
    }
    if (region.aliasOf != null) {
      region.aliasOf.aliases.remove(region);
    }
  }
}
