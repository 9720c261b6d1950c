package dev.remora.internal.shm.alloc;

import dev.remora.internal.shm.control.Mappings;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** A part of the data file, mapped by its owner and cut into cells. */
public final class Slab {
  /** The most that one fill zeroes, since a safepoint must wait for its end. */
  private static final long FILL_BYTES = 1 << 20;

  private final int number;
  private final MemorySegment memory;
  private final long pageBytes;

  /** The pages that have been handed out and not given back to the kernel. The others are zero. */
  private final BitSet dirty = new BitSet();

  /** Its free cells by offset, for {@link FreeCells}. */
  final Map<Long, Cell> free = new HashMap<>();

  private int openBlocks;
  private boolean retired;

  Slab(int number, MemorySegment memory, long pageBytes) {
    this.number = number;
    this.memory = memory;
    this.pageBytes = pageBytes;
  }

  public int number() {
    return number;
  }

  public long offsetOf(MemorySegment part) {
    return part.address() - memory.address();
  }

  MemorySegment memory() {
    return memory;
  }

  /**
   * Zeroes the first {@code size} bytes of a cell for a new user, in slices that let safepoints
   * through.
   */
  void prepare(Cell cell, long size) {
    long end = cell.offset + size;
    int first = pageOf(cell.offset);
    int last = pageOf(end + pageBytes - 1);
    for (int page = dirty.nextSetBit(first); page >= 0 && page < last; ) {
      int stop = Math.min(dirty.nextClearBit(page), page + pageOf(FILL_BYTES));
      long from = Math.max(cell.offset, page * pageBytes);
      memory.asSlice(from, Math.min(end, stop * pageBytes) - from).fill((byte) 0);
      page = dirty.nextSetBit(stop);
    }
    dirty.set(first, last);
  }

  /** Counts the whole pages of a cell that may be in RAM. */
  long dirtyBytes(Cell cell) {
    return sharesPage(cell)
        ? 0
        : pageBytes
            * dirty.get(pageOf(cell.offset), pageOf(cell.offset + cell.bytes)).cardinality();
  }

  boolean sharesPage(Cell cell) {
    return cell.bytes < pageBytes;
  }

  /** Gives that many of a free cell's dirty bytes back to the kernel, from the cell's end. */
  void punch(Cell cell, long bytes) {
    int first = pageOf(cell.offset);
    int left = pageOf(bytes);
    for (int end = dirty.previousSetBit(pageOf(cell.offset + cell.bytes) - 1) + 1;
        end > first && left > 0; ) {
      int start = Math.max(Math.max(first, end - left), dirty.previousClearBit(end - 1) + 1);
      if (Mappings.punchHole(memory.asSlice(start * pageBytes, (end - start) * pageBytes))) {
        dirty.clear(start, end);
      }
      left -= end - start;
      end = dirty.previousSetBit(start - 1) + 1;
    }
  }

  private int pageOf(long offset) {
    return Math.toIntExact(offset / pageBytes);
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
      Mappings.punchHole(memory);
      Mappings.unmap(memory);
    }
  }
}
