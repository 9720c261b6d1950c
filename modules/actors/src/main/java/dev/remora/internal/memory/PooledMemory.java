package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.model.Handle;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * Takes regions from the pool, or makes them, and lends them out. Thread-safe.
 *
 * @param copier runs the copies, to keep them off polling threads and callers' threads
 */
public record PooledMemory(Node node, Pool pool, ActorRef<RegionCommand> regions, Executor copier) {
  /** The most that another node may borrow at once. */
  public static final long MAX_WINDOW_BYTES = 8 << 20;

  /** Pinned memory for this node's own use. Its handle must not leave the node. */
  public record Window(RdmaBuffer buffer, MemorySegment memory, Runnable giveBack) {}

  /**
   * Takes a staging window for the GPU memory behind one of this node's handles. Throws if the
   * handle is stale.
   */
  public CompletableFuture<Window> window(Handle gpu, long bytes) {
    return takePinned(gpu, bytes).thenApply(this::windowOf);
  }

  /** Takes memory whose contents are those of its last use. */
  public CompletableFuture<Window> scratch(long bytes) {
    return take(bytes).thenApply(this::windowOf);
  }

  private Window windowOf(Region region) {
    return new Window(region.buffer(), region.segment(), () -> pool.giveBack(region));
  }

  /** As {@link #window}, for another node, which gives it back by a release. */
  public CompletableFuture<RdmaBuffer> lendWindow(Handle gpu, long bytes, Duration lease) {
    if (bytes < 0 || bytes > MAX_WINDOW_BYTES || !lease.isPositive()) {
      throw new TransportException(Fault.INVALID, "no window has " + bytes + " bytes for " + lease);
    }
    // The borrower can read the window, so the region's old contents must be erased.
    return takePinned(gpu, bytes)
        .thenCompose(
            region ->
                lend(
                    region,
                    region.segment().asSlice(0, bytes),
                    lease,
                    () -> region.segment().asSlice(0, bytes).fill((byte) 0)));
  }

  /** Grants {@code shown} while {@code fill} runs, and gives out the handle when both are done. */
  CompletableFuture<RdmaBuffer> lend(
      Region region, MemorySegment shown, Duration lease, Runnable fill) {
    var filled = CompletableFuture.runAsync(() -> unlessShutDown(fill), copier);
    var returned = new CompletableFuture<Done>();
    var _ = CompletableFuture.allOf(filled, returned).whenComplete((_, _) -> pool.giveBack(region));
    var lent = new CompletableFuture<RdmaBuffer>();
    regions.tell(new RegionCommand.Lend(region.state(), shown, lease, returned, lent));
    return lent.whenComplete(
            (_, failure) -> {
              if (failure != null) {
                returned.complete(Done.done());
              }
            })
        .thenCombine(filled, (buffer, _) -> buffer);
  }

  CompletableFuture<Region> take(long bytes) {
    long size = pool.sizeFor(bytes);
    Region idle = pool.take(size);
    if (idle != null) {
      return CompletableFuture.completedFuture(idle);
    }
    return Stages.<RegionCommand, RdmaRegion>ask(
            regions, reply -> new RegionCommand.AllocatePooled(size, reply))
        .thenApply(Region.class::cast);
  }

  /**
   * Runs a copy on a taken region. Only shutdown releases such a region, so a closed arena means
   * {@code SHUT_DOWN}.
   */
  public void unlessShutDown(Runnable copy) {
    try {
      copy.run();
    } catch (IllegalStateException released) {
      throw node.shutDown();
    }
  }

  private CompletableFuture<Region> takePinned(Handle handle, long bytes) {
    var pins = new Pins(node);
    GpuMemory gpu = pins.acquire(handle, false).gpu();
    if (gpu == null) {
      pins.release();
      throw new TransportException(Fault.INVALID, handle + " is not a GPU's memory");
    }
    return take(bytes)
        .thenCompose(
            region -> {
              var pinned = new CompletableFuture<Done>();
              regions.tell(new RegionCommand.Pin(region.state(), gpu, pinned));
              return pinned.handle((_, _) -> region);
            })
        .whenComplete((_, _) -> pins.release());
  }
}
