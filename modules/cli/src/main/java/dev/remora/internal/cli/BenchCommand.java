package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.Benchmark;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.pair.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code remora bench}. */
@Command(
    name = "bench",
    sortOptions = false,
    description =
        "Measure transfers between two JVMs, beside what the machine does without Remora.")
final class BenchCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin TransportOption transport = new TransportOption();

  @Option(
      names = "--op",
      paramLabel = "OP",
      split = ",",
      defaultValue = "put",
      converter = OperationName.class,
      description = "put or get (default: ${DEFAULT-VALUE}).")
  List<Operation> operations = new ArrayList<>();

  @Option(
      names = "--size",
      paramLabel = "S",
      split = ",",
      converter = Size.class,
      description = "Bytes an operation, such as 64MiB (default: 64KiB on verbs, else 1MiB).")
  List<Long> sizes = new ArrayList<>();

  @Option(
      names = "--window",
      paramLabel = "N",
      description = "Operations in flight (default: ${DEFAULT-VALUE}).")
  int window = 16;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Measured rounds, after the warm-up (default: ${DEFAULT-VALUE}).")
  int rounds = 9;

  @Option(
      names = "--round-millis",
      paramLabel = "N",
      description = "The length of a round (default: ${DEFAULT-VALUE}).")
  int roundMillis = 500;

  @Option(names = "--json", description = "Print JSON, with every round.")
  boolean json;

  @Override
  public void run() {
    sizes.forEach(size -> checkPositive("--size", size));
    checkPositive("--window", window);
    checkPositive("--rounds", rounds);
    checkPositive("--round-millis", roundMillis);
    var plan =
        new Plan(transport.name, operations, sizes, window, rounds, Duration.ofMillis(roundMillis));
    List<Measurement> results = Benchmark.run(plan);
    String report = json ? BenchJson.render(plan, results) : BenchTable.render(plan, results);
    spec.commandLine().getOut().println(report);
  }

  private void checkPositive(String flag, long value) {
    if (value < 1) {
      throw new ParameterException(spec.commandLine(), flag + " must be at least 1, not " + value);
    }
  }

  static final class OperationName implements ITypeConverter<Operation> {
    @Override
    public Operation convert(String text) {
      return Choices.parse(text, List.of(Operation.values()));
    }
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Units.parseSize(text);
    }
  }
}
