package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.util.ArrayList;
import java.util.List;

/** Runs a plan between this JVM and a second one. */
public final class Benchmark {
  /** The dispatcher of the actor that submits the operations. */
  public static final String DISPATCHER = Driver.DISPATCHER;

  /** A source and a target for Remora, and the same for a baseline. */
  private static final int BUFFERS = 4;

  private Benchmark() {}

  /** Blocks until all is measured and the second JVM is gone. */
  public static List<Measurement> run(Plan plan) {
    plan.sizes().forEach(size -> NodePair.checkMemoryFor(size, BUFFERS));
    List<Measurement> measurements = new ArrayList<>();
    try (NodePair nodes = NodePair.start(plan.transport())) {
      for (long size : plan.sizesOver(nodes.transport())) {
        RegionPair regions = nodes.allocate(size);
        for (Operation operation : plan.operations()) {
          measurements.add(
              new Case(nodes, regions, plan, operation, regions.op(operation)).measure());
        }
        regions.release();
      }
    }
    return measurements;
  }
}
