package dev.remora.internal.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.benchmarks.baseline.Baseline;
import dev.remora.internal.benchmarks.baseline.Baselines;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.load.Load;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Measures one case. Rounds of Remora and of the baselines take turns. */
final class Trial {
  private static final int CALM_ROUNDS = 3;
  private static final int MOST_WARM_UP_ROUNDS = 30;
  private static final double CALM_COMPILER_SHARE = 0.05;

  private final NodePair nodes;
  private final Plan plan;
  private final Case what;
  private final Load load;
  private final Map<Baseline, Rounds> theirs = new LinkedHashMap<>();
  private final List<String> missing = new ArrayList<>();

  Trial(NodePair nodes, Plan plan, Case what, Load load) {
    this.nodes = nodes;
    this.plan = plan;
    this.what = what;
    this.load = load;
  }

  /** {@code progress} is told each step as it begins. */
  Measurement measure(Consumer<String> progress) {
    progress.accept("warming up");
    warmUp(this::warmUpRound);
    try {
      if (plan.withBaselines()) {
        Baselines.of(nodes, what, plan.roundTime()).forEach(this::tryBaseline);
      }
      var ours = new Rounds();
      for (int i = 1; i <= plan.rounds(); i++) {
        progress.accept("round " + i + " of " + plan.rounds());
        checkedRound(ours);
        List.copyOf(theirs.keySet()).forEach(this::runOrDrop);
      }
      List<Measurement.Compared> compared = new ArrayList<>();
      theirs.forEach(
          (baseline, rounds) ->
              compared.add(
                  new Measurement.Compared(
                      baseline.name(),
                      baseline.detail(),
                      rounds.figures(),
                      baseline.runsInThisJvm()
                          ? OptionalDouble.of(rounds.heapBytesPerOperation())
                          : OptionalDouble.empty())));

      return new Measurement(
          nodes.transport(),
          what,
          ours.figures(),
          ours.heapBytesPerOperation(),
          compared,
          missing,
          nodes.threadCounts());
    } finally {
      theirs.keySet().forEach(Baseline::close);
    }
  }

  /** A baseline that cannot run is left out, with the reason. */
  private void tryBaseline(Supplier<Baseline> open) {
    Baseline baseline = null;
    try {
      Baseline opened = open.get();
      baseline = opened;
      if (opened.runsInThisJvm()) {
        warmUp(() -> opened.run(plan.roundTime()));
      } else {
        opened.run(plan.roundTime());
      }
      theirs.put(opened, new Rounds());
    } catch (RunFailure e) {
      missing.add(RunFailure.describe(e));
      if (baseline != null) {
        baseline.close();
      }
    }
  }

  private void runOrDrop(Baseline baseline) {
    try {
      requireNonNull(theirs.get(baseline)).run(() -> baseline.run(plan.roundTime()));
    } catch (RunFailure e) {
      missing.add(RunFailure.describe(e));
      theirs.remove(baseline);
      baseline.close();
    }
  }

  /** Runs rounds until the JIT compiler is calm. */
  private static void warmUp(Supplier<Round> round) {
    for (int i = 0, calm = 0; calm < CALM_ROUNDS && i < MOST_WARM_UP_ROUNDS; i++) {
      long before = compilerNanos();
      long nanos = round.get().nanos();
      calm = compilerNanos() - before <= CALM_COMPILER_SHARE * nanos ? calm + 1 : 0;
    }
  }

  /** Not checked, because the digests of a large region take longer than a round. */
  private Round warmUpRound() {
    load.prepare(ThreadLocalRandom.current().nextLong());
    return load.run(plan.roundTime());
  }

  private void checkedRound(Rounds rounds) {
    load.prepare(ThreadLocalRandom.current().nextLong());
    rounds.run(() -> load.run(plan.roundTime()));
    load.check();
    nodes.checkIdlePeers();
  }

  private static long compilerNanos() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : TimeUnit.MILLISECONDS.toNanos(compiler.getTotalCompilationTime());
  }
}
