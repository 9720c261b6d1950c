package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.RdmaException;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Counts a node's bytes from their allocation until their memory is free again. Thread-safe. */
final class Capacity {
  /** So that the number of buffers has a limit too. */
  private static final long LEAST_BYTES = 4096;

  private final Rdma rdma;
  private final HostPort node;
  private final long limit;
  private final AtomicLong used = new AtomicLong();

  Capacity(Rdma rdma, HostPort node, long limit) {
    this.rdma = rdma;
    this.node = node;
    this.limit = limit;
  }

  long limit() {
    return limit;
  }

  long used() {
    return used.get();
  }

  long free() {
    return limit - used.get();
  }

  /** Throws at once if there is no room. */
  CompletableFuture<RdmaRegion> allocate(long size, RegionOptions options) {
    long charge = reserve(Math.max(size, LEAST_BYTES));
    return freeing(charge, rdma.allocate(size, options).toCompletableFuture());
  }

  /** Takes the room of all at once, or throws. They are allocated one after another. */
  List<CompletableFuture<RdmaRegion>> allocateInTurn(List<Long> sizes) {
    reserve(sizes.stream().mapToLong(it -> Math.max(it, LEAST_BYTES)).sum());
    List<CompletableFuture<RdmaRegion>> regions = new ArrayList<>();
    CompletableFuture<?> earlier = CompletableFuture.completedFuture(null);
    for (long size : sizes) {
      CompletableFuture<RdmaRegion> region = earlier.thenCompose(_ -> rdma.allocate(size));
      regions.add(freeing(Math.max(size, LEAST_BYTES), region));
      earlier = region;
    }
    return regions;
  }

  private long reserve(long charge) {
    long before = used.getAndUpdate(now -> charge <= limit - now ? now + charge : now);
    if (charge > limit - before) {
      throw new Problem(
          Problem.Kind.FULL,
          "the node %s is full: %d bytes are needed, and %d of %d are free; remove buffers, or raise its --capacity"
              .formatted(node, charge, limit - before, limit));
    }
    return charge;
  }

  private CompletableFuture<RdmaRegion> freeing(long charge, CompletableFuture<RdmaRegion> region) {
    var _ =
        region
            .thenCompose(RdmaRegion::whenReleased)
            .whenComplete((_, _) -> used.addAndGet(-charge));
    return region.exceptionally(
        thrown -> {
          throw refusal(RdmaException.from(thrown).failure());
        });
  }

  private Problem refusal(RdmaResult.Failed failure) {
    boolean full = failure.reason() == RdmaResult.Reason.OUT_OF_MEMORY;
    return new Problem(
        full ? Problem.Kind.FULL : Problem.Kind.OTHER,
        "the node %s %s: %s"
            .formatted(node, full ? "is full" : "cannot allocate", failure.message()));
  }
}
