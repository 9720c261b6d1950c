package dev.remora.internal.benchmarks.links;

import dev.remora.RdmaResult;
import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** Moves one region between two nodes, one operation at a time and with the default time-out. */
final class Mover {
  static final long BYTES = 256 << 20;
  static final int ROUNDS = 3;
  private static final long WARM_UP_BYTES = 16 << 20;

  /** A slow link is steady, and three rounds of it would take most of the run. */
  private static final Duration ENOUGH = Duration.ofSeconds(5);

  private final NodePair nodes;
  private final RegionPair regions;
  private final long bytes;

  Mover(NodePair nodes, long bytes) {
    this.nodes = nodes;
    this.bytes = bytes;
    regions = nodes.allocate(bytes);
  }

  /** Gives the source new contents. Needs remoting. */
  void prepare(Operation operation) {
    regions.fillSource(operation, ThreadLocalRandom.current().nextLong());
  }

  CompletableFuture<RdmaResult.Completed> start(Operation operation) {
    return nodes.rdma().run(regions.part(operation, 0, bytes)).toCompletableFuture();
  }

  /** Throws unless both ends have the same SHA-256. Needs remoting. */
  void check() {
    regions.checkEqual();
  }

  void warmUp(Operation operation) {
    nodes.await(nodes.rdma().run(regions.part(operation, 0, WARM_UP_BYTES)));
  }

  /** The bytes a second of each checked round. */
  Rates measure(Operation operation) {
    warmUp(operation);
    List<Double> rates = new ArrayList<>();
    for (long spent = 0; rates.size() < ROUNDS && spent < ENOUGH.toNanos(); ) {
      prepare(operation);
      long start = System.nanoTime();
      nodes.await(start(operation));
      long nanos = System.nanoTime() - start;
      check();
      rates.add(bytes * 1e9 / nanos);
      spent += nanos;
    }
    return new Rates(rates);
  }
}
