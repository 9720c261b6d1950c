package dev.remora.internal.benchmarks.pair;

import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Small regions that a node holds and nothing uses. */
final class IdleRegions {
  private static final int BYTES = 64;
  private static final int AT_ONCE = 1000;

  private final Deque<RdmaRegion> held = new ArrayDeque<>();

  /** Allocates or releases until there are that many, and blocks meanwhile. */
  void hold(Rdma rdma, int count) {
    while (held.size() < count) {
      Stream.generate(() -> rdma.allocate(BYTES).toCompletableFuture())
          .limit(Math.min(AT_ONCE, count - held.size()))
          .toList()
          .forEach(region -> held.add(region.join()));
    }
    Stream.generate(() -> held.remove().release().toCompletableFuture())
        .limit(held.size() - (long) count)
        .toList()
        .forEach(CompletableFuture::join);
  }
}
