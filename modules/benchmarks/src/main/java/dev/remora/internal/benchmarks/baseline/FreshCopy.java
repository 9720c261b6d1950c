package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Contents;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Each round allocates a native segment, and copies into it once. */
final class FreshCopy implements Baseline {
  private final Arena arena = Arena.ofConfined();
  private final MemorySegment source;

  FreshCopy(long size) {
    source = arena.allocate(size);
    Contents.fill(source, 1);
  }

  @Override
  public String name() {
    return "allocate and copy";
  }

  @Override
  public String detail() {
    return "Arena.allocate and one MemorySegment.copy, within one process";
  }

  @Override
  public Round run(Duration time) {
    try (Arena own = Arena.ofConfined()) {
      long start = System.nanoTime();
      own.allocate(source.byteSize()).copyFrom(source);
      return new Round(1, System.nanoTime() - start, null);
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
