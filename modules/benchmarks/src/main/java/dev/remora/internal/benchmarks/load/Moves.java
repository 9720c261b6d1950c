package dev.remora.internal.benchmarks.load;

import dev.remora.RdmaOp;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** Puts or gets of one region to another, whole or as a batch of its parts. */
public record Moves(NodePair nodes, Case what, RegionPair regions, RdmaOp op) implements Load {
  static Moves of(NodePair nodes, Case what) {
    RegionPair regions = nodes.allocate(what.regionBytes());
    List<RdmaOp> parts =
        LongStream.range(0, what.batch())
            .mapToObj(i -> regions.part(what.operation(), i * what.size(), what.size()))
            .toList();
    return new Moves(
        nodes,
        what,
        regions,
        regions.patient(what.batch() == 1 ? parts.getFirst() : RdmaOp.batch(parts)));
  }

  @Override
  public void prepare(long seed) {
    regions.fillSource(what.operation(), seed);
  }

  @Override
  public Round run(Duration time) {
    return nodes.await(ToManager.run(nodes, what, op, time)).times(what.batch());
  }

  @Override
  public void check() {
    regions.checkEqual();
  }

  @Override
  public void close() {
    regions.release();
  }
}
