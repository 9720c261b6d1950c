package dev.remora.internal.benchmarks.links;

import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.baseline.UcxRails;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Its arguments are the two namespaces, the Mbit/s of each of two equal links, and the parts to
 * run. The script has checked them.
 */
final class LinksBench {
  private static final List<Operation> OPERATIONS = List.of(Operation.PUT, Operation.GET);
  private static final int CUTS = 2;

  private final Network network;
  private final List<String> parts;
  private final int equal;
  private final int slow;
  private final int fast;
  private final MeterRegistry meters = new SimpleMeterRegistry();

  /** The median bytes a second, which later rows are compared with. */
  private final Map<Operation, Double> oneLink = new EnumMap<>(Operation.class);

  private final Map<Operation, Double> sumOfUnequal = new EnumMap<>(Operation.class);
  private final Map<Operation, Double> ucx = new EnumMap<>(Operation.class);
  private int failures;

  private LinksBench(Network network, int equal, List<String> parts) {
    this.network = network;
    this.parts = parts;
    this.equal = equal;
    slow = 2 * equal / 5;
    fast = 4 * slow;
  }

  static void main(String[] args) {
    // SLF4J warns if several threads ask for the first logger at once.
    LoggerFactory.getILoggerFactory();
    var bench =
        new LinksBench(
            new Network(args[0], args[1]),
            Integer.parseInt(args[2]),
            List.of(args).subList(3, args.length));
    try {
      bench.run();
      System.exit(bench.failures == 0 ? 0 : 1);
    } catch (RuntimeException e) {
      System.err.println("links-bench: " + RunFailure.describe(e));
      System.exit(e instanceof Mismatch ? 3 : 1);
    }
  }

  private void run() {
    Metrics.addRegistry(meters);
    if (parts.contains("equal") || parts.contains("unequal")) {
      try (NodePair nodes = network.startOnOneLink()) {
        measureOneLink(new Mover(nodes, Mover.BYTES));
      }
    }
    if (parts.contains("ucx")) {
      measureUcx();
    }
    if (List.of("ucx").containsAll(parts)) {
      return;
    }
    try (NodePair nodes = network.startOnBothLinks()) {
      var mover = new Mover(nodes, Mover.BYTES);
      if (parts.contains("equal")) {
        measureBoth(mover, equal, equal, "one link", oneLink);
      }
      if (parts.contains("unequal")) {
        measureBoth(mover, slow, fast, "the sum", sumOfUnequal);
        measureBoth(mover, fast, slow, "the sum", sumOfUnequal);
      }
      if (parts.contains("cut")) {
        measureCuts(new Cuts(network, nodes, meters, mover));
      }
    }
  }

  private void measureOneLink(Mover mover) {
    if (parts.contains("equal")) {
      addAlone(mover, equal, oneLink);
    }
    if (parts.contains("unequal")) {
      addAlone(mover, slow, sumOfUnequal);
      addAlone(mover, fast, sumOfUnequal);
    }
  }

  private void addAlone(Mover mover, int megabits, Map<Operation, Double> sum) {
    network.limit(megabits);
    for (Operation operation : OPERATIONS) {
      Rates rates = mover.measure(operation);
      sum.merge(operation, rates.median(), Double::sum);
      System.out.printf(
          Locale.ROOT, "%-14s %-18s %s%n", operation, megabits + " Mbit/s", show(rates));
    }
  }

  private void measureUcx() {
    network.limit(equal, equal);
    var rails = new UcxRails(network.placement(), Network.DEVICES);
    System.out.printf(Locale.ROOT, "UCX has %s%n", String.join(" ", rails.settings()));
    // Over TCP its two-sided messages use the rails better than its puts and gets do.
    for (String test : List.of("ucp_put_bw", "ucp_get", "tag_bw")) {
      try {
        double rate = rails.bytesPerSecond(test, Mover.BYTES, Mover.ROUNDS);
        OPERATIONS.forEach(operation -> ucx.merge(operation, rate, Math::max));
        System.out.printf(
            Locale.ROOT,
            "%-14s %-18s %6.1f MB/s%n",
            "UCX " + test,
            links(equal, equal),
            rate / 1e6);
      } catch (RunFailure e) {
        System.out.printf(Locale.ROOT, "UCX %s is left out: %s%n", test, RunFailure.describe(e));
      }
    }
  }

  private void measureBoth(
      Mover mover, int first, int second, String name, Map<Operation, Double> baseline) {
    network.limit(first, second);
    for (Operation operation : OPERATIONS) {
      Rates rates = mover.measure(operation);
      System.out.printf(
          Locale.ROOT,
          "%-14s %-18s %s%s%s%n",
          operation,
          links(first, second),
          show(rates),
          ratio(rates, baseline, operation, name),
          first == second ? ratio(rates, ucx, operation, "UCX's best") : "");
    }
  }

  private void measureCuts(Cuts cuts) {
    network.limit(equal, equal);
    for (int link : List.of(1, 0)) {
      for (int i = 0; i < CUTS * OPERATIONS.size(); i++) {
        Operation operation = OPERATIONS.get(i % OPERATIONS.size());
        Cuts.Outcome outcome = cuts.cut(link, operation, Shaping.payloadRate(equal));
        failures += outcome.failures().size();
        System.out.printf(
            Locale.ROOT,
            "%-14s %-18s %d of %d failed; no bytes for %d ms; the other link's rate %s; mean %.1f"
                + " MB/s%n",
            operation,
            link == 0 ? "remoting's is cut" : "the further is cut",
            outcome.failures().size(),
            Cuts.OPERATIONS,
            outcome.longestStall().toMillis(),
            outcome.untilFullRate().map(it -> "after " + it.toMillis() + " ms").orElse("never"),
            outcome.meanRate() / 1e6);
        outcome.failures().forEach(failure -> System.out.printf(Locale.ROOT, "  %s%n", failure));
      }
    }
  }

  private static String links(int first, int second) {
    return first + " + " + second + " Mbit/s";
  }

  private static String show(Rates rates) {
    return String.format(
        Locale.ROOT,
        "%6.1f MB/s (%.1f to %.1f, n = %d)",
        rates.median() / 1e6,
        Collections.min(rates.rounds()) / 1e6,
        Collections.max(rates.rounds()) / 1e6,
        rates.rounds().size());
  }

  private static String ratio(
      Rates rates, Map<Operation, Double> baseline, Operation operation, String name) {
    Double theirs = baseline.get(operation);
    return theirs == null
        ? ""
        : String.format(Locale.ROOT, "  %.3f x %s", rates.median() / theirs, name);
  }
}
