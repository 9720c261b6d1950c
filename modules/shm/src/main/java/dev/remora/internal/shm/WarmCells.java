package dev.remora.internal.shm;

import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * The free cells that keep their pages, because a fill is far cheaper than faulting them in again.
 * Past the budget the oldest give their pages back.
 */
final class WarmCells {
  private final long budgetBytes;
  private final long pageBytes;
  private final SequencedSet<Cell> cells = new LinkedHashSet<>();
  private long warmBytes;

  WarmCells(long budgetBytes, long pageBytes) {
    this.budgetBytes = budgetBytes;
    this.pageBytes = pageBytes;
  }

  void add(Cell cell) {
    if (cell.memory.byteSize() < pageBytes) {
      return; // It shares its page with others.
    }
    if (heldBytes(cell) > budgetBytes) {
      punch(cell);
      return;
    }
    cells.add(cell);
    warmBytes += heldBytes(cell);
    while (warmBytes > budgetBytes) {
      Cell oldest = cells.getFirst();
      remove(oldest);
      punch(oldest);
    }
  }

  void remove(Cell cell) {
    if (cells.remove(cell)) {
      warmBytes -= heldBytes(cell);
    }
  }

  private void punch(Cell cell) {
    if (Libc.punchHole(cell.memory.asSlice(0, heldBytes(cell)))) {
      cell.dirtyBytes = 0;
    }
  }

  private long heldBytes(Cell cell) {
    return Math.ceilDiv(cell.dirtyBytes, pageBytes) * pageBytes;
  }
}
