package dev.remora.internal.benchmarks.load;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.FutureLoop;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Puts or gets of one region to another, by {@code Rdma.put} or {@code Rdma.get}. */
final class Futures implements Load {
  private final Operation operation;
  private final RegionPair regions;
  private final FutureLoop loop;

  Futures(NodePair nodes, Case what) {
    operation = what.operation();
    regions = nodes.allocate(what.size());
    Rdma rdma = nodes.rdma();
    RdmaBuffer own = regions.ownBuffer();
    RdmaBuffer remote = regions.remoteBuffer();
    loop =
        new FutureLoop(
            operation == Operation.GET ? () -> rdma.get(remote, own) : () -> rdma.put(own, remote),
            what.window());
  }

  @Override
  public void prepare(long seed) {
    regions.fillSource(operation, seed);
  }

  @Override
  public Round run(Duration time) {
    try {
      return loop.run(time);
    } catch (CompletionException e) {
      throw new RunFailure(RunFailure.describe(e), e);
    }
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
