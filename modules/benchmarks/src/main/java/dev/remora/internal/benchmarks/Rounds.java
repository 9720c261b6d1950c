package dev.remora.internal.benchmarks;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.benchmarks.drive.Round;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The rounds of one contestant, and what all threads of its JVM allocated during them. */
final class Rounds {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final List<Round> rounds = new ArrayList<>();
  private long heapBytes;

  void run(Supplier<Round> work) {
    long before = THREADS.getTotalThreadAllocatedBytes();
    Round round = work.get();
    heapBytes += THREADS.getTotalThreadAllocatedBytes() - before;
    rounds.add(round);
  }

  /** For a round in another JVM. */
  void add(Round round) {
    rounds.add(round);
  }

  void addHeapBytes(long bytes) {
    heapBytes += bytes;
  }

  Figures figures() {
    return Figures.of(rounds);
  }

  double heapBytesPerOperation() {
    return (double) heapBytes / rounds.stream().mapToLong(Round::operations).sum();
  }
}
