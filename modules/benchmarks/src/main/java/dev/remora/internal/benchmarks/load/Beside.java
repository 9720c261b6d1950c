package dev.remora.internal.benchmarks.load;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Another load, measured while large puts run to the same node without a pause. */
final class Beside implements Load {
  private final NodePair nodes;
  private final Load measured;
  private final Moves large;

  Beside(NodePair nodes, Load measured, long bytes) {
    this.nodes = nodes;
    this.measured = measured;
    large = Moves.of(nodes, Case.of(Operation.PUT, bytes, 1));
    large.prepare(1);
    large.run(Duration.ZERO);
    large.check();
  }

  @Override
  public void prepare(long seed) {
    measured.prepare(seed);
  }

  @Override
  public Round run(Duration time) {
    CompletableFuture<Round> running = ToManager.run(nodes, large.what(), large.op(), time);
    Round round = measured.run(time);
    nodes.await(running);
    return round;
  }

  @Override
  public void check() {
    measured.check();
  }

  @Override
  public void close() {
    measured.close();
    large.close();
  }
}
