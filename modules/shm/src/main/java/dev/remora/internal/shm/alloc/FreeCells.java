package dev.remora.internal.shm.alloc;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The free cells of all slabs, as a buddy allocator keeps them: a cell is halved to fit, and two
 * free halves become one again, so freed memory serves any size.
 *
 * <p>Free cells keep their pages and are used first, because a fill is far cheaper than faulting
 * pages in again. Past the budget the oldest give their pages back.
 */
final class FreeCells {
  private final long budgetBytes;

  // Indexed by the logarithm of the size. Warm cells have pages in RAM, and cold ones have none.
  private final List<SequencedSet<Cell>> warm = bySize();
  private final List<SequencedSet<Cell>> cold = bySize();

  /** The cells that count against the budget. */
  private final SequencedSet<Cell> oldestFirst = new LinkedHashSet<>();

  private long warmBytes;

  FreeCells(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  /** Cuts a cell from a free one of at most {@code largest} bytes; null if there is none. */
  @Nullable Cell take(long bytes, long largest) {
    Cell cell = smallest(warm, bytes, largest);
    cell = cell != null ? cell : smallest(cold, bytes, largest);
    if (cell == null) {
      return null;
    }
    remove(cell);
    while (cell.bytes > bytes) {
      cell = halve(cell);
    }
    return cell;
  }

  void add(Cell freed) {
    Cell cell = freed;
    for (Cell buddy = freeBuddyOf(cell); buddy != null; buddy = freeBuddyOf(cell)) {
      remove(buddy);
      cell = new Cell(cell.slab, Math.min(cell.offset, buddy.offset), 2 * cell.bytes);
    }
    cell.warmBytes = cell.slab.dirtyBytes(cell);
    if (cell.warmBytes > budgetBytes) {
      cell.slab.punch(cell, cell.warmBytes);
      cell.warmBytes = 0;
    }
    insert(cell);
    while (warmBytes > budgetBytes) {
      cool(oldestFirst.getFirst(), warmBytes - budgetBytes);
    }
  }

  /** Returns the half with more pages in RAM, and leaves the other free. */
  private Cell halve(Cell cell) {
    long half = cell.bytes / 2;
    var lower = new Cell(cell.slab, cell.offset, half);
    var upper = new Cell(cell.slab, cell.offset + half, half);
    if (cell.warmBytes > 0) {
      lower.warmBytes = cell.slab.dirtyBytes(lower);
      upper.warmBytes = cell.slab.dirtyBytes(upper);
    }
    boolean takesUpper = upper.warmBytes > lower.warmBytes;
    insert(takesUpper ? lower : upper);
    return takesUpper ? upper : lower;
  }

  private void cool(Cell cell, long excess) {
    cell.slab.punch(cell, excess);
    if (excess < cell.warmBytes) {
      cell.warmBytes -= excess;
      warmBytes -= excess;
    } else {
      remove(cell);
      cell.warmBytes = 0;
      insert(cell);
    }
  }

  private void insert(Cell cell) {
    cell.slab.free.put(cell.offset, cell);
    setOf(cell).add(cell);
    if (cell.warmBytes > 0) {
      oldestFirst.add(cell);
      warmBytes += cell.warmBytes;
    }
  }

  private void remove(Cell cell) {
    cell.slab.free.remove(cell.offset);
    setOf(cell).remove(cell);
    oldestFirst.remove(cell);
    warmBytes -= cell.warmBytes;
  }

  /** The set for the cell's size and warmth. One that shares a page with a block counts as warm. */
  private SequencedSet<Cell> setOf(Cell cell) {
    return (cell.warmBytes > 0 || cell.slab.sharesPage(cell) ? warm : cold)
        .get(Long.numberOfTrailingZeros(cell.bytes));
  }

  private static @Nullable Cell freeBuddyOf(Cell cell) {
    Cell buddy = cell.slab.free.get(cell.offset ^ cell.bytes);
    return buddy != null && buddy.bytes == cell.bytes ? buddy : null;
  }

  private static @Nullable Cell smallest(List<SequencedSet<Cell>> cells, long least, long most) {
    for (long bytes = least; bytes <= most; bytes *= 2) {
      SequencedSet<Cell> alike = cells.get(Long.numberOfTrailingZeros(bytes));
      if (!alike.isEmpty()) {
        return alike.getLast();
      }
    }
    return null;
  }

  private static List<SequencedSet<Cell>> bySize() {
    return Stream.<SequencedSet<Cell>>generate(LinkedHashSet::new).limit(Long.SIZE).toList();
  }
}
