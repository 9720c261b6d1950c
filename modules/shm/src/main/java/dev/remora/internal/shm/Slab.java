package dev.remora.internal.shm;

import java.lang.foreign.MemorySegment;

/** A part of the data file, mapped by its owner and cut into cells of one size. */
final class Slab {
  private final int number;
  private final MemorySegment memory;
  private final long cellBytes;
  private long cutBytes;
  private int openBlocks;
  private boolean retired;

  Slab(int number, MemorySegment memory, long cellBytes) {
    this.number = number;
    this.memory = memory;
    this.cellBytes = cellBytes;
  }

  int number() {
    return number;
  }

  long offsetOf(MemorySegment part) {
    return part.address() - memory.address();
  }

  boolean hasRoom() {
    return cutBytes < memory.byteSize();
  }

  /** Returns a cell that has never been used. */
  Cell cut() {
    var cell = new Cell(this, memory.asSlice(cutBytes, cellBytes));
    cutBytes += cellBytes;
    return cell;
  }

  void onBlockOpened() {
    openBlocks++;
  }

  void onBlockClosed() {
    openBlocks--;
    freeIfUnused();
  }

  /** Frees the slab as soon as it has no open block. */
  void retire() {
    retired = true;
    freeIfUnused();
  }

  private void freeIfUnused() {
    if (retired && openBlocks == 0) {
      // Any other mapping of the file, a peer's too, would keep these pages.
      Libc.punchHole(memory);
      Libc.munmap(memory);
    }
  }
}
