package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One thread copies between the same two native segments, again and again. */
final class SegmentCopy extends Counted {
  /** As Remora's regions are aligned; a copy between unequal alignments is slower. */
  private static final long PAGE_BYTES = 4096;

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment source;
  private final MemorySegment target;
  private long rounds;

  SegmentCopy(long size) {
    source = arena.allocate(size, PAGE_BYTES);
    target = arena.allocate(size, PAGE_BYTES);
  }

  @Override
  public String name() {
    return "MemorySegment.copy";
  }

  @Override
  public String detail() {
    return "one thread, between two page-aligned native segments";
  }

  @Override
  double rateOf(long operations) {
    Contents.fill(source, ++rounds);
    long start = System.nanoTime();
    copy(source, target, operations);
    long nanos = Math.max(1, System.nanoTime() - start);
    if (source.mismatch(target) >= 0) {
      throw new RunFailure("the baseline's copy differs from its source");
    }
    return 1e9 * operations / nanos;
  }

  @Override
  public void close() {
    arena.close();
  }

  private static void copy(MemorySegment source, MemorySegment target, long times) {
    for (long i = 0; i < times; i++) {
      MemorySegment.copy(source, 0, target, 0, source.byteSize());
    }
  }
}
