package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.load.Rows;
import dev.remora.internal.benchmarks.pair.Contents;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One thread copies the same rows as Remora gets, within this process. */
final class RowCopy extends Counted {
  private static final long PAGE_BYTES = 4096;

  private final Arena arena = Arena.ofConfined();
  private final long rowBytes;
  private final long[] offsets;
  private final MemorySegment table;
  private final MemorySegment packed;
  private long rounds;

  RowCopy(long rowBytes) {
    this.rowBytes = rowBytes;
    offsets = Rows.offsets(rowBytes);
    table = arena.allocate(rowBytes * offsets.length, PAGE_BYTES);
    packed = arena.allocate(rowBytes * offsets.length, PAGE_BYTES);
  }

  @Override
  public String name() {
    return "row copies";
  }

  @Override
  public String detail() {
    return "one thread, a MemorySegment.copy for each of the same rows";
  }

  @Override
  double rateOf(long rows) {
    long passes = Math.ceilDiv(rows, offsets.length);
    Contents.fill(table, ++rounds);
    long start = System.nanoTime();
    for (long i = 0; i < passes; i++) {
      copyAll();
    }
    long nanos = Math.max(1, System.nanoTime() - start);
    Rows.check(table, offsets, packed);
    return 1e9 * passes * offsets.length / nanos;
  }

  private void copyAll() {
    for (int row = 0; row < offsets.length; row++) {
      MemorySegment.copy(table, offsets[row], packed, row * rowBytes, rowBytes);
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
