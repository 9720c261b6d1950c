package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.load.Load;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a plan between this JVM and a second one. */
public final class Benchmark {
  /** A source and a target for Remora, and the same for each of two baselines. */
  private static final int BUFFERS = 6;

  /** Is told what is being done. */
  @FunctionalInterface
  public interface Progress {
    void onStep(int done, int cases, Case what, String step);
  }

  private Benchmark() {}

  /**
   * Blocks until all is measured and the nodes have stopped.
   *
   * @param start gives a pair with that {@code remora.threads}, or for zero with the default
   */
  public static List<Measurement> run(Plan plan, IntFunction<NodePair> start, Progress progress) {
    // Sizes that the user gave are the same on every transport, and need no cluster to be refused.
    List<Case> expected = plan.cases().apply(plan.transport());
    expected.forEach(Benchmark::checkMemory);
    // Without a registry the meters record nothing, and their cost would be left out.
    var registry = new SimpleMeterRegistry();
    Metrics.addRegistry(registry);
    try (var pair = new CurrentPair(start)) {
      int threads = expected.isEmpty() ? 0 : expected.getFirst().conditions().threads();
      String transport =
          hasOnlyMessages(plan) ? plan.transport() : pair.withThreads(threads).transport();
      List<Case> cases = plan.cases().apply(transport);
      if (cases.isEmpty()) {
        throw new RunFailure("--only matches no case of the suite of " + transport);
      }
      cases.forEach(Benchmark::checkMemory);
      List<Measurement> results = new ArrayList<>();
      for (Case what : cases) {
        Consumer<String> steps = step -> progress.onStep(results.size(), cases.size(), what, step);
        steps.accept("setting up");
        if (what.operation().isMessage()) {
          pair.stop();
          results.add(new MessageTrial(plan, what, steps).measure());
          continue;
        }
        NodePair nodes = pair.withThreads(what.conditions().threads());
        try (Load load = Load.of(nodes, what)) {
          results.add(new Trial(nodes, plan, what, load).measure(steps));
        }
      }
      return results;
    } finally {
      Metrics.removeRegistry(registry);
    }
  }

  /** Such cases start their own nodes, and need no pair to find out the transport. */
  private static boolean hasOnlyMessages(Plan plan) {
    return Stream.of("shm", "verbs", "tcp")
        .map(plan.cases())
        .flatMap(List::stream)
        .map(what -> what.operation().isMessage())
        .reduce(Boolean::logicalAnd)
        .orElse(false);
  }

  /** The running pair, which is replaced when a case needs another number of threads. */
  private static final class CurrentPair implements AutoCloseable {
    private final IntFunction<NodePair> start;
    private @Nullable NodePair nodes;
    private int threads;

    CurrentPair(IntFunction<NodePair> start) {
      this.start = start;
    }

    NodePair withThreads(int wanted) {
      if (nodes == null || threads != wanted) {
        stop();
        threads = wanted;
        nodes = start.apply(wanted);
      }
      return nodes;
    }

    @Override
    public void close() {
      stop();
    }

    void stop() {
      if (nodes != null) {
        nodes.close();
        nodes = null;
      }
    }
  }

  private static void checkMemory(Case what) {
    if (what.operation().isMessage()) {
      var traffic = new Traffic(what.operation(), (int) what.size(), what.window());
      NodePair.checkMemoryFor(what.size() * what.window() * traffic.actors(), BUFFERS);
    }
    NodePair.checkMemoryFor(what.regionBytes(), BUFFERS);
    NodePair.checkMemoryFor(what.conditions().besideBytes(), 2);
  }
}
