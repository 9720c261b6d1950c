package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Copies between the same two native segments again and again, each thread its own part. */
final class SegmentCopy extends Counted {
  /** As Remora's regions are aligned; a copy between unequal alignments is slower. */
  private static final long PAGE_BYTES = 4096;

  private final Arena arena = Arena.ofShared();
  private final int threads;
  private final MemorySegment source;
  private final MemorySegment target;
  private long rounds;

  SegmentCopy(long size, int threads) {
    this.threads = threads;
    source = arena.allocate(size, PAGE_BYTES);
    target = arena.allocate(size, PAGE_BYTES);
  }

  @Override
  public String name() {
    return threads == 1 ? "MemorySegment.copy" : "copy by " + threads + " threads";
  }

  @Override
  public String detail() {
    return (threads == 1 ? "one thread" : "an equal part each")
        + ", between two page-aligned native segments";
  }

  @Override
  double rateOf(long operations) {
    Contents.fill(source, ++rounds);
    long start = System.nanoTime();
    List<CompletableFuture<Void>> others =
        IntStream.range(1, threads)
            .mapToObj(
                part ->
                    CompletableFuture.runAsync(
                        () -> copy(part, operations),
                        Thread.ofPlatform().name("segment-copy")::start))
            .toList();
    copy(0, operations);
    others.forEach(CompletableFuture::join);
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

  private void copy(int part, long times) {
    long from = source.byteSize() * part / threads;
    long bytes = source.byteSize() * (part + 1) / threads - from;
    for (long i = 0; i < times; i++) {
      MemorySegment.copy(source, from, target, from, bytes);
    }
  }
}
