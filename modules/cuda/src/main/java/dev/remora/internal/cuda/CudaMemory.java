package dev.remora.internal.cuda;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.os.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A checked range of GPU memory. A range from {@link #open} retains the context until it is
 * released, and its slices must not outlive it.
 */
public final class CudaMemory implements GpuMemory, Releasable {

  private final GpuContext gpu;
  private final MemorySegment segment;
  private final AtomicBoolean holdsContext;

  private CudaMemory(GpuContext gpu, MemorySegment segment, boolean holdsContext) {
    this.gpu = gpu;
    this.segment = segment;
    this.holdsContext = new AtomicBoolean(holdsContext);
  }

  private static MemorySegment untouchable(long address, long size) {
    try (Arena arena = Arena.ofShared()) {
      return MemorySegment.ofAddress(address).reinterpret(size, arena, null);
    }
  }

  /** Throws unless all of the range is that GPU's memory. */
  public static CudaMemory open(long address, long size, int ordinal) {
    if (address <= 0 || size < 0 || size > Long.MAX_VALUE - address) {
      throw Allocations.refusal(address, size, "there is no such range");
    }
    GpuContext gpu = GpuContext.acquire(ordinal);
    try {
      gpu.current(() -> Allocations.check(gpu, address, size));
      return new CudaMemory(gpu, untouchable(address, size), true);
    } catch (TransportException e) {
      gpu.release();
      throw e;
    }
  }

  @Override
  public MemorySegment segment() {
    return segment;
  }

  @Override
  public GpuMemory slice(long offset, long size) {
    return new CudaMemory(gpu, segment.asSlice(offset, size), false);
  }

  @Override
  public void read(long offset, MemorySegment host) {
    gpu.copy(Call.COPY_TO_HOST, host, addressOf(offset, host.byteSize()), host.byteSize());
  }

  @Override
  public void write(long offset, MemorySegment host) {
    gpu.copy(Call.COPY_FROM_HOST, addressOf(offset, host.byteSize()), host, host.byteSize());
  }

  @Override
  public void copyTo(long offset, GpuMemory target, long targetOffset, long length) {
    long from = addressOf(offset, length);
    long to = target.segment().asSlice(targetOffset, length).address();
    if (Math.abs(from - to) >= length) {
      gpu.copy(Call.COPY, to, from, length);
      return;
    }
    // CUDA leaves a copy between overlapping ranges undefined.
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment between = arena.allocate(length);
      read(offset, between);
      target.write(targetOffset, between);
    }
  }

  @Override
  public DmaBuf export() {
    if (!gpu.exports) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "GPU " + gpu.ordinal + " has no dma-buf, which needs NVIDIA's open kernel modules");
    }
    long page = Libc.pageBytes();
    long start = segment.address() & -page;
    long end = (segment.address() + segment.byteSize() + page - 1) & -page;
    int fd =
        gpu.current(
            () ->
                gpu.driver.getInt(
                    Call.EXPORT, start, end - start, Cu.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0L));
    return new DmaBuf(fd, segment.address() - start, () -> Libc.close(fd));
  }

  @Override
  public Releasable pin(MemorySegment host) {
    if (!gpu.quietly(Call.PIN, host, host.byteSize(), Cu.CU_MEMHOSTREGISTER_PORTABLE)) {
      return () -> true;
    }
    // Releasing the context would end the pin, so the pin retains the context itself.
    GpuContext held = GpuContext.acquire(gpu.ordinal);
    var pinned = new AtomicBoolean(true);
    return () -> {
      if (pinned.getAndSet(false)) {
        held.quietly(Call.UNPIN, host.address());
        held.release();
      }
      return true;
    };
  }

  @Override
  public boolean tryRelease() {
    if (holdsContext.getAndSet(false)) {
      gpu.release();
    }
    return true;
  }

  /** Throws if the range is not inside this one. */
  private long addressOf(long offset, long length) {
    return segment.asSlice(offset, length).address();
  }
}
