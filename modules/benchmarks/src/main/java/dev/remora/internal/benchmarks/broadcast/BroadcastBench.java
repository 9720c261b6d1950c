package dev.remora.internal.benchmarks.broadcast;

import static dev.remora.internal.benchmarks.broadcast.Bridge.RECEIVERS;

import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.baseline.OpenMpi;
import dev.remora.internal.benchmarks.pair.Hub;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Its arguments are the namespaces' prefix, a folder for its files, the Mbit/s of each link, and
 * the parts to run. The script has checked them.
 */
final class BroadcastBench {
  private static final List<Way> WAYS = List.of(Way.BROADCAST, Way.FETCH);
  private static final int ROUNDS = 3;
  private static final long TUNING_BYTES = 8 << 20;

  private final Bridge bridge;
  private final Path folder;
  private final int megabits;
  private final List<String> parts;

  /** The median seconds, which later rows are compared with. */
  private final Map<Way, Double> healthy = new EnumMap<>(Way.class);

  private @Nullable Double onePut;
  private @Nullable Double mpi;

  private BroadcastBench(Bridge bridge, Path folder, int megabits, List<String> parts) {
    this.bridge = bridge;
    this.folder = folder;
    this.megabits = megabits;
    this.parts = parts;
  }

  static void main(String[] args) {
    try {
      new BroadcastBench(
              new Bridge(args[0]),
              Path.of(args[1]),
              Integer.parseInt(args[2]),
              List.of(args).subList(3, args.length))
          .run();
      System.exit(0);
    } catch (RuntimeException e) {
      System.err.println("broadcast-bench: " + RunFailure.describe(e));
      System.exit(e instanceof Mismatch ? 3 : 1);
    }
  }

  private void run() {
    Bridge.NODES.forEach(node -> bridge.limit(node, megabits));
    // Before the nodes start, so that their threads take no time from its ranks.
    if (parts.contains("mpi")) {
      measureMpi();
    }
    try (var hub = new Hub(Bridge.address(Bridge.SOURCE))) {
      var trials = new Trials(bridge, new Group(hub, bridge), megabits);
      trials.warmUp(Way.PUT, List.of(1));
      onePut = measure(trials, "one put", Way.PUT, List.of(1), 1);
      if (parts.contains("puts")) {
        measure(trials, "8 puts", Way.PUT, RECEIVERS, 1);
      }
      for (Way way : WAYS) {
        if (Stream.of(way.toString(), "slow", "killed").anyMatch(parts::contains)) {
          trials.warmUp(way, RECEIVERS);
          int rounds = parts.contains(way.toString()) ? ROUNDS : 1;
          healthy.put(way, measure(trials, way.toString(), way, RECEIVERS, rounds));
        }
      }
      if (parts.contains("slow")) {
        WAYS.forEach(way -> show(way, "slow", trials.withSlow(way)));
      }
      if (parts.contains("killed")) {
        WAYS.forEach(way -> show(way, "killed", trials.withKilled(way)));
      }
    }
  }

  private void measureMpi() {
    try {
      var openMpi =
          new OpenMpi(folder, Bridge.NODES.stream().map(bridge::enter).toList(), Bridge.DEVICE);
      Map<OpenMpi.Algorithm, Double> tried = new HashMap<>();
      for (OpenMpi.Algorithm algorithm : OpenMpi.CANDIDATES) {
        double rate = openMpi.measure(algorithm, TUNING_BYTES, 2).median();
        tried.put(algorithm, rate);
        print("MPI_Bcast of 8 MiB", TUNING_BYTES / rate, "  " + algorithm);
      }
      OpenMpi.Algorithm best =
          Collections.max(tried.entrySet(), Map.Entry.comparingByValue()).getKey();
      mpi = Group.BYTES / openMpi.measure(best, Group.BYTES, 1).median();
      print("MPI_Bcast", mpi, "  " + best);
    } catch (Mismatch e) {
      throw e;
    } catch (RunFailure e) {
      System.out.printf(Locale.ROOT, "Open MPI is left out: %s%n", RunFailure.describe(e));
    }
  }

  /** Prints a row, and returns its median seconds. */
  private double measure(Trials trials, String name, Way way, List<Integer> receivers, int count) {
    List<Trials.Healthy> rounds =
        Stream.generate(() -> trials.healthy(way, receivers)).limit(count).toList();
    var rates = new Rates(rounds.stream().map(it -> Group.BYTES / it.seconds()).toList());
    double seconds = Group.BYTES / rates.median();
    double load = rounds.stream().mapToDouble(Trials.Healthy::load).average().orElseThrow();
    double publishing =
        rounds.stream().mapToLong(it -> it.publishing().toMillis()).average().orElseThrow();
    print(
        name,
        seconds,
        range(rates)
            + ratio(seconds, onePut, "one put")
            + ratio(seconds, mpi, "MPI_Bcast")
            + String.format(Locale.ROOT, "  cores %.0f%% busy", 100 * load)
            + (way == Way.FETCH
                ? String.format(Locale.ROOT, "  with %.0f ms of publish", publishing)
                : ""));
    return seconds;
  }

  private void show(Way way, String fault, Trials.Faulty outcome) {
    print(
        way + ", one " + fault,
        outcome.seconds(),
        String.format(
            Locale.ROOT,
            "%s  %+.2f s beside no fault  at place %s",
            ratio(outcome.seconds(), onePut, "one put"),
            outcome.seconds() - healthy.getOrDefault(way, Double.NaN),
            outcome.place().isPresent() ? outcome.place().getAsInt() : "unknown"));
  }

  private static void print(String name, double seconds, String rest) {
    System.out.printf(Locale.ROOT, "%-22s %7.3f s%s%n", name, seconds, rest);
  }

  private static String range(Rates rates) {
    return rates.rounds().size() == 1
        ? ""
        : String.format(
            Locale.ROOT,
            " (%.3f to %.3f, n = %d)",
            Group.BYTES / Collections.max(rates.rounds()),
            Group.BYTES / Collections.min(rates.rounds()),
            rates.rounds().size());
  }

  private static String ratio(double seconds, @Nullable Double theirs, String name) {
    return theirs == null ? "" : String.format(Locale.ROOT, "  %.3f x %s", seconds / theirs, name);
  }
}
