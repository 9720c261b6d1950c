package dev.remora.internal.verbs.memory;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.MemoryFaults;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A private copy of a read-only file mapping that the kernel will not pin. */
record Snapshot(Block block, MemorySegment mapping, MemorySegment memory) {
  /** One long copy would hold up the JVM's safepoints. */
  private static final long SLICE_BYTES = 1 << 20;

  /** Copies a mapping to an address that has the iova's offset in its page. */
  static Snapshot of(MemorySegment mapping, long iova, long pageBytes) {
    long size = mapping.byteSize();
    Block block = Block.allocatePrivate(size + pageBytes);
    MemorySegment copy =
        block.segment().asSlice(Math.floorMod(iova - block.segment().address(), pageBytes), size);
    try {
      for (long at = 0; at < size; at += SLICE_BYTES) {
        MemoryFaults.copy(mapping, at, copy, at, Math.min(SLICE_BYTES, size - at));
      }
      return new Snapshot(block, mapping, copy.asReadOnly());
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      block.tryRelease();
      throw new TransportException(
          Fault.INVALID,
          "the mapping cannot be read; keep it open, and its file at least as long as it is",
          closedOrTruncated);
    }
  }

  /** The copy of a part of the mapping, or null if {@code part} is something else. */
  @Nullable MemorySegment copyOf(MemorySegment part) {
    long offset = part.address() - mapping.address();
    return part.scope().equals(mapping.scope())
            && offset >= 0
            && offset <= mapping.byteSize() - part.byteSize()
        ? memory.asSlice(offset, part.byteSize())
        : null;
  }

  /** Nothing else holds the block, so its release does not have to wait. */
  void free() {
    block.tryRelease();
  }
}
