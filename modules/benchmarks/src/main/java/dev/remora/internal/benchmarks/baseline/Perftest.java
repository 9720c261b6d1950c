package dev.remora.internal.benchmarks.baseline;

import com.typesafe.config.Config;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.config.Settings;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.verbs.NicChoice;
import dev.remora.internal.verbs.VerbsSettings;
import java.util.ArrayList;
import java.util.List;

/** {@code ib_write_bw}, {@code ib_read_bw}, or for one get at a time {@code ib_read_lat}. */
final class Perftest extends Counted {
  private static final String LATENCY = "ib_read_lat";
  private static final int FEWEST_ITERATIONS = 5;
  private static final int MOST_ITERATIONS = 100_000_000;

  private final String name;
  private final List<String> command;
  private final long size;

  Perftest(String name, List<String> command, long size) {
    this.name = name;
    this.command = command;
    this.size = size;
  }

  /** On the port that Remora uses, with its size and depth. */
  static Perftest of(Case what, Config config) {
    VerbsSettings verbs = Settings.from(config).verbs();
    int depth = (int) Math.min((long) what.window() * what.batch(), verbs.sendQueueDepth());
    boolean get = what.operation() == Operation.GET;
    String name = !get ? "ib_write_bw" : depth == 1 ? LATENCY : "ib_read_bw";
    ServedProgram.requireOnPath(name, "install the perftest package");
    NicChoice port = NicChoice.of(verbs, ordinal -> Cuda.gpu(ordinal).busId());
    List<String> command = new ArrayList<>();
    command.addAll(List.of(name, "-d", port.device(), "-i", "" + port.port()));
    port.gidIndex().ifPresent(index -> command.addAll(List.of("-x", "" + index)));
    command.addAll(List.of("-s", "" + what.size(), "-F"));
    if (!name.equals(LATENCY)) {
      command.addAll(List.of("-t", "" + depth, "-N"));
      if (get) {
        command.addAll(List.of("-o", "" + verbs.maxOutstandingReads()));
      }
    }
    return new Perftest(name, command, what.size());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String detail() {
    return String.join(" ", command);
  }

  @Override
  public boolean runsInThisJvm() {
    return false;
  }

  @Override
  double rateOf(long operations) {
    int iterations = Math.clamp(operations, FEWEST_ITERATIONS, MOST_ITERATIONS);
    List<String> said =
        new ServedProgram(name, command, "Couldn't connect to").run("-n", "" + iterations);
    return name.equals(LATENCY)
        ? PerftestOutput.roundTripsPerSecond(said)
        : PerftestOutput.bytesPerSecond(said) / size;
  }
}
