package dev.remora.internal.benchmarks.load;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * Each round is one put, to a region that the second node has just allocated. The last regions are
 * kept, up to 1 GiB, so that small ones do not get memory that has been used before.
 */
final class FirstPuts implements Load {
  private static final long KEPT_BYTES = 1 << 30;

  private final NodePair nodes;
  private final RegionPair first;
  private final List<RegionPair> fresh = new ArrayList<>();

  FirstPuts(NodePair nodes, Case what) {
    this.nodes = nodes;
    first = nodes.allocate(what.size());
  }

  @Override
  public void prepare(long seed) {
    if (fresh.size() * first.own().byteSize() >= KEPT_BYTES) {
      fresh.removeFirst().releaseRemote();
    }
    first.fillSource(Operation.PUT, seed);
    fresh.add(first.withUntouchedRemote());
  }

  @Override
  public Round run(Duration time) {
    long start = System.nanoTime();
    nodes.await(nodes.rdma().run(fresh.getLast().op(Operation.PUT)));
    long nanos = System.nanoTime() - start;
    Histogram latencies = Round.newLatencies();
    latencies.recordValue(nanos);
    return new Round(1, nanos, latencies);
  }

  @Override
  public void check() {
    fresh.getLast().checkEqual();
  }

  @Override
  public void close() {
    fresh.forEach(RegionPair::releaseRemote);
    first.release();
  }
}
