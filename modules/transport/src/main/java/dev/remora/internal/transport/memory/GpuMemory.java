package dev.remora.internal.transport.memory;

import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;

/**
 * A range of a GPU's memory, which no CPU can touch. Any thread may call it. A copy has ended when
 * its call returns. Failures are {@link TransportException}s.
 */
public interface GpuMemory {
  /** A dma-buf file, of which the range starts at {@code offset}. A registration outlives it. */
  record DmaBuf(int fd, long offset, Runnable closer) implements AutoCloseable {
    @Override
    public void close() {
      closer.run();
    }
  }

  /** The range's address and size. The segment is closed, so that a stray access throws. */
  MemorySegment segment();

  GpuMemory slice(long offset, long size);

  /** Fills {@code host} from the bytes at {@code offset}. */
  void read(long offset, MemorySegment host);

  /** Stores all of {@code host} at {@code offset}. */
  void write(long offset, MemorySegment host);

  /** Copies to other GPU memory. The ranges may overlap, as with memmove. */
  void copyTo(long offset, GpuMemory target, long targetOffset, long length);

  /** Exports the range as a dma-buf. Throws, with the reason, if the driver cannot. */
  DmaBuf export();

  /**
   * Locks the pages of host memory, so that GPUs copy to it at full speed. If that fails, copies
   * are only slower.
   */
  Releasable pin(MemorySegment host);
}
