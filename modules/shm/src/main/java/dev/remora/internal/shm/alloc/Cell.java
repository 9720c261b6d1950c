package dev.remora.internal.shm.alloc;

import java.lang.foreign.MemorySegment;

/**
 * A part of a slab, which is free or holds one block. Its size is a power of two, and divides its
 * offset.
 */
public final class Cell {
  public final Slab slab;
  final long offset;
  final long bytes;

  /** While it is free: the bytes of its whole pages that may be in RAM. */
  long warmBytes;

  /** Counts its block and the registrations of its memory. The cell is reused only at zero. */
  int holders;

  Cell(Slab slab, long offset, long bytes) {
    this.slab = slab;
    this.offset = offset;
    this.bytes = bytes;
  }

  MemorySegment memory() {
    return slab.memory().asSlice(offset, bytes);
  }

  boolean contains(MemorySegment part) {
    long start = slab.offsetOf(part) - offset;
    return start >= 0 && start <= bytes - part.byteSize();
  }
}
