package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.load.Load;
import dev.remora.internal.benchmarks.pair.NodePair;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The same case on Remora, without its large puts and its idle peers. */
record Alone(String name, String detail, Load load, Runnable closer) implements Baseline {
  private static final int WARM_UP_ROUNDS = 15;

  static Alone on(NodePair nodes, Case what) {
    Load load = Load.of(nodes, what.under(what.conditions().alone()));
    return new Alone("alone", "the same operations, with no large puts", load, load::close);
  }

  /** Idle peers take too long to connect to come and go between rounds. */
  static Alone onAPairOfItsOwn(String transport, Case what, Duration roundTime) {
    NodePair nodes = NodePair.start(transport, what.conditions().threads());
    try {
      Load load = Load.of(nodes, what.under(what.conditions().alone()));
      // The new second JVM has yet to compile, which the usual warm-up cannot see.
      load.run(roundTime.multipliedBy(WARM_UP_ROUNDS));
      return new Alone(
          "one peer",
          "the same operations, between two nodes with no other peer",
          load,
          nodes::close);
    } catch (RuntimeException e) {
      nodes.close();
      throw e;
    }
  }

  @Override
  public Round run(Duration time) {
    load.prepare(ThreadLocalRandom.current().nextLong());
    Round round = load.run(time);
    load.check();
    return round;
  }

  @Override
  public void close() {
    closer.run();
  }
}
