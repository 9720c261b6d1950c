package dev.remora.internal.benchmarks;

import dev.remora.RdmaOp;
import dev.remora.internal.benchmarks.baseline.Baseline;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Measures one operation at one size. Rounds of Remora and of the baseline take turns. */
record Case(NodePair nodes, RegionPair regions, Plan plan, Operation operation, RdmaOp op) {
  private static final int CALM_ROUNDS = 3;
  private static final int MOST_WARM_UP_ROUNDS = 60;
  private static final double CALM_COMPILER_SHARE = 0.05;

  Measurement measure() {
    long operations = warmUp();
    Baseline baseline;
    try {
      baseline = warmBaseline(operations);
    } catch (RunFailure e) {
      return withoutBaseline(RunFailure.describe(e));
    }
    try (baseline) {
      List<Double> ours = new ArrayList<>();
      List<Double> theirs = new ArrayList<>();
      for (int i = 0; i < plan.rounds(); i++) {
        Driver.Round round = checkedRound();
        ours.add(round.bytesPerSecond());
        theirs.add(baseline.bytesPerSecond(round.operations()));
      }
      return measurement(
          ours, new Measurement.Compared(baseline.name(), baseline.detail(), new Rates(theirs)));
    }
  }

  private Measurement withoutBaseline(String reason) {
    List<Double> ours = new ArrayList<>();
    for (int i = 0; i < plan.rounds(); i++) {
      ours.add(checkedRound().bytesPerSecond());
    }
    return measurement(ours, new Measurement.NoBaseline(reason));
  }

  /** Runs rounds until the JIT compiler is calm. Returns the operations of the last one. */
  private long warmUp() {
    long operations = 0;
    for (int i = 0, calm = 0; calm < CALM_ROUNDS && i < MOST_WARM_UP_ROUNDS; i++) {
      long before = compilerNanos();
      Driver.Round round = checkedRound();
      calm = compilerNanos() - before <= CALM_COMPILER_SHARE * round.nanos() ? calm + 1 : 0;
      operations = round.operations();
    }
    return operations;
  }

  private Baseline warmBaseline(long operations) {
    Baseline baseline =
        Baseline.of(
            nodes.transport(),
            operation,
            size(),
            plan.window(),
            nodes.system().settings().config());
    try {
      baseline.bytesPerSecond(operations);
      return baseline;
    } catch (RuntimeException e) {
      baseline.close();
      throw e;
    }
  }

  /** Each round has new contents, so the one before cannot pass its check for it. */
  private Driver.Round checkedRound() {
    regions.fillSource(operation, ThreadLocalRandom.current().nextLong());
    Driver.Round round = nodes.await(Driver.run(nodes.system(), op, plan));
    Mismatch.check(
        "the second node's region", regions.remoteSha256(), "this node's", regions.ownSha256());
    return round;
  }

  private Measurement measurement(List<Double> ours, Measurement.Comparison comparison) {
    return new Measurement(nodes.transport(), operation, size(), new Rates(ours), comparison);
  }

  private long size() {
    return regions.own().byteSize();
  }

  private static long compilerNanos() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : TimeUnit.MILLISECONDS.toNanos(compiler.getTotalCompilationTime());
  }
}
