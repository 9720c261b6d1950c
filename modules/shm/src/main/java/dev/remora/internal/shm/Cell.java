package dev.remora.internal.shm;

import dev.remora.internal.transport.CopyingLink;
import java.lang.foreign.MemorySegment;

/** The place of one block in a slab. Its size is a power of two, and divides its offset. */
final class Cell {
  final Slab slab;
  final MemorySegment memory;

  /** From here on the cell is all zeros. */
  long dirtyBytes;

  /** Its block and the registrations on it. It is reused only when none is left. */
  int holders;

  Cell(Slab slab, MemorySegment memory) {
    this.slab = slab;
    this.memory = memory;
  }

  boolean contains(MemorySegment part) {
    long offset = part.address() - memory.address();
    return offset >= 0 && offset <= memory.byteSize() - part.byteSize();
  }

  /** Zeroes the first {@code size} bytes for a new user, in slices that let safepoints through. */
  void prepare(long size) {
    long end = Math.min(size, dirtyBytes);
    for (long at = 0; at < end; at += CopyingLink.SLICE_BYTES) {
      memory.asSlice(at, Math.min(CopyingLink.SLICE_BYTES, end - at)).fill((byte) 0);
    }
    dirtyBytes = Math.max(size, dirtyBytes);
  }
}
