package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Contents;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Each round is one copy, into a native segment that has just been allocated. */
final class FreshCopy implements Baseline {
  private final Arena arena = Arena.ofConfined();
  private final MemorySegment source;

  FreshCopy(long size) {
    source = arena.allocate(size);
    Contents.fill(source, 1);
  }

  @Override
  public String name() {
    return "first copy";
  }

  @Override
  public String detail() {
    return "one MemorySegment.copy into a segment fresh from Arena.allocate";
  }

  @Override
  public Round run(Duration time) {
    try (Arena own = Arena.ofConfined()) {
      MemorySegment target = own.allocate(source.byteSize());
      long start = System.nanoTime();
      target.copyFrom(source);
      return new Round(1, System.nanoTime() - start, null);
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
