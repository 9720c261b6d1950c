package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.Benchmark;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.Conditions;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Suite;
import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.client.Visit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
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
        "Measure transfers to a second JVM, or with --seed to a running node, beside what the"
            + " machine does without Remora. With no flag that names a case, it runs a suite of"
            + " some minutes.")
final class BenchCommand implements Runnable {
  private static final int MOST_AT_ONCE = 250_000;
  private static final long MOST_HEAP_BYTES = 256 << 20;
  private static final int MOST_REGIONS = 4_000_000;
  private static final int MOST_THREADS = 64;
  private static final int MOST_IDLE_PEERS = 1000;
  private static final List<String> CASE_FLAGS =
      List.of(
          "--op",
          "--size",
          "--window",
          "--batch",
          "--dispatcher",
          "--futures",
          "--regions",
          "--beside",
          "--threads",
          "--idle-peers");
  private static final List<String> NOT_FOR_MESSAGES =
      List.of(
          "--seed",
          "--config",
          "--host",
          "--batch",
          "--dispatcher",
          "--futures",
          "--regions",
          "--beside",
          "--threads",
          "--idle-peers");

  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin ClientOptions client = new ClientOptions();

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description =
          "Of the suite, only the cases whose title has a match, such as 'futures|beside'.")
  Pattern only = Pattern.compile("");

  @Option(
      names = "--op",
      paramLabel = "OP",
      split = ",",
      converter = OperationName.class,
      description =
          "put (the default), get, rows, first-put, stream or reply. For ordinary actor messages:"
              + " round-trip, one-way, busy, idle, or message for those four.")
  List<Named> named = new ArrayList<>();

  @Option(
      names = "--size",
      paramLabel = "S",
      split = ",",
      converter = Units.Size.class,
      description =
          "Bytes an operation, row, element or reply, such as 64MiB (default: 1MiB; 64KiB on verbs"
              + " and for stream; 512 for rows; 5MB for reply; 100 for messages, and 5MB too for"
              + " one-way).")
  List<Long> sizes = new ArrayList<>();

  @Option(
      names = "--window",
      paramLabel = "N",
      split = ",",
      description = "Messages or futures in flight (default: 16; for messages, what suits Artery).")
  List<Integer> windows = new ArrayList<>();

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Puts or gets in each message (default: ${DEFAULT-VALUE}).")
  int batch = 1;

  @Option(
      names = "--dispatcher",
      paramLabel = "D",
      converter = CallerName.class,
      description =
          "Where the submitting actor runs: remora or default (default: ${DEFAULT-VALUE}).")
  Case.Caller caller = Case.Caller.REMORA;

  @Option(
      names = "--futures",
      description = "Call put or get from a plain thread, and join the futures.")
  boolean futures;

  @Option(
      names = "--regions",
      paramLabel = "N",
      description = "Other regions that each node holds meanwhile.")
  int regions;

  @Option(
      names = "--beside",
      paramLabel = "S",
      converter = Units.Size.class,
      description = "Run puts of this size to the same node meanwhile.")
  long besideBytes;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "remora.threads of both nodes, and the threads of the copy beside them.")
  int threads;

  @Option(
      names = "--idle-peers",
      paramLabel = "N",
      description = "Other nodes that are connected to the submitting one meanwhile.")
  int idlePeers;

  @Option(names = "--no-baselines", description = "Measure Remora alone, as for a profile.")
  boolean noBaselines;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Measured rounds, after the warm-up (default: ${DEFAULT-VALUE}).")
  int rounds = 7;

  @Option(
      names = "--round-millis",
      paramLabel = "N",
      description = "The length of a round (default: ${DEFAULT-VALUE}).")
  int roundMillis = 300;

  @Option(names = "--json", description = "Print JSON, with every round.")
  boolean json;

  @Override
  public void run() {
    List<Operation> operations = operations();
    sizes.forEach(size -> checkPositive("--size", size));
    windows.forEach(window -> checkRange("--window", window, 1, MOST_AT_ONCE));
    checkRange("--batch", batch, 1, MOST_AT_ONCE);
    checkRange("--regions", regions, 0, MOST_REGIONS);
    checkRange("--threads", threads, 0, MOST_THREADS);
    checkRange("--idle-peers", idlePeers, 0, MOST_IDLE_PEERS);
    checkPositive("--rounds", rounds);
    checkPositive("--round-millis", roundMillis);
    if (client.isGiven() && (regions > 0 || operations.stream().anyMatch(Operation::isOnHeap))) {
      throw new ParameterException(
          spec.commandLine(),
          "stream, reply and --regions would pass a running node's capacity, so they take no"
              + " --seed");
    }
    if (client.isGiven() && (threads > 0 || idlePeers > 0)) {
      throw new ParameterException(
          spec.commandLine(),
          "--threads and --idle-peers start nodes of their own, so they take no --seed");
    }
    if (operations.stream().anyMatch(Operation::isMessage)) {
      checkMessageFlags();
    }
    if (isGiven("--only") && CASE_FLAGS.stream().anyMatch(this::isGiven)) {
      throw new ParameterException(
          spec.commandLine(),
          "--only chooses from the suite, so it takes no flag that names a case");
    }
    if (futures
        && (batch > 1
            || isGiven("--dispatcher")
            || !List.of(Operation.PUT, Operation.GET).containsAll(operations))) {
      throw new ParameterException(
          spec.commandLine(),
          "--futures works only with put and get, and takes no --batch or --dispatcher");
    }
    var plan =
        new Plan(
            client.transport.name(),
            this::cases,
            rounds,
            Duration.ofMillis(roundMillis),
            !noBaselines);
    List<Measurement> results;
    try (var progress = new BenchProgress(spec.commandLine().getErr());
        Client running = client.isGiven() ? client.connect() : null) {
      results =
          Benchmark.run(
              plan,
              count ->
                  running == null
                      ? NodePair.start(plan.transport(), count)
                      : Visit.forBenchmark(running),
              progress);
    }
    String report = json ? BenchJson.render(plan, results) : BenchTable.render(plan, results);
    spec.commandLine().getOut().println(report);
  }

  private List<Case> cases(String taken) {
    if (CASE_FLAGS.stream().noneMatch(this::isGiven)) {
      List<Case> suite = client.isGiven() ? Suite.ofFabric() : Suite.of(taken);
      return suite.stream().filter(what -> only.matcher(BenchTable.label(what)).find()).toList();
    }
    var conditions = new Conditions(regions, besideBytes, threads, idlePeers);
    List<Case> cases = new ArrayList<>();
    for (Operation operation : or(operations(), List.of(Operation.PUT))) {
      if (operation.isMessage()) {
        or(sizes, Suite.usualSizes(taken, operation))
            .forEach(size -> cases.addAll(messageCases(operation, size)));
        continue;
      }
      if (batch > 1 && operation != Operation.PUT && operation != Operation.GET) {
        throw new ParameterException(spec.commandLine(), "--batch works only with put and get");
      }
      if (operation.isSingle()
          && (caller != Case.Caller.REMORA || windows.stream().anyMatch(it -> it > 1))) {
        throw new ParameterException(
            spec.commandLine(),
            operation + " runs one at a time, so it takes no --window or --dispatcher");
      }
      for (long size : or(sizes, Suite.usualSizes(taken, operation))) {
        if (operation.isOnHeap() && size > MOST_HEAP_BYTES) {
          throw new ParameterException(
              spec.commandLine(),
              "--size must be at most " + Units.size(MOST_HEAP_BYTES) + " for " + operation);
        }
        for (int window : operation.isSingle() ? List.of(1) : or(windows, List.of(16))) {
          cases.add(
              new Case(
                  operation,
                  size,
                  window,
                  batch,
                  futures ? Case.Caller.FUTURES : caller,
                  conditions));
        }
      }
    }
    return cases;
  }

  private List<Case> messageCases(Operation operation, long size) {
    Case usual = Suite.messages(operation, size);
    if (windows.isEmpty() || operation == Operation.IDLE) {
      return List.of(usual);
    }
    return windows.stream()
        .map(window -> Case.of(operation, size, window).from(usual.caller()))
        .toList();
  }

  private void checkMessageFlags() {
    for (String flag : NOT_FOR_MESSAGES) {
      if (isGiven(flag)) {
        throw new ParameterException(spec.commandLine(), "the message cases take no " + flag);
      }
    }
    if (sizes.stream().anyMatch(size -> size < Traffic.LEAST_BYTES || size > MOST_HEAP_BYTES)) {
      throw new ParameterException(
          spec.commandLine(),
          "--size must be from %d B to %s for messages"
              .formatted(Traffic.LEAST_BYTES, Units.size(MOST_HEAP_BYTES)));
    }
  }

  private List<Operation> operations() {
    return named.stream().flatMap(it -> it.operations().stream()).toList();
  }

  private boolean isGiven(String flag) {
    return spec.commandLine().getParseResult().hasMatchedOption(flag);
  }

  private static <T> List<T> or(List<T> given, List<T> usual) {
    return given.isEmpty() ? usual : given;
  }

  private void checkPositive(String flag, long value) {
    if (value < 1) {
      throw new ParameterException(spec.commandLine(), flag + " must be at least 1, not " + value);
    }
  }

  private void checkRange(String flag, int value, int least, int most) {
    if (value < least || value > most) {
      throw new ParameterException(
          spec.commandLine(),
          "%s must be from %d to %d, not %d".formatted(flag, least, most, value));
    }
  }

  static final class CallerName implements ITypeConverter<Case.Caller> {
    @Override
    public Case.Caller convert(String text) {
      return Choices.parse(text, List.of(Case.Caller.REMORA, Case.Caller.DEFAULT));
    }
  }

  /** A value of {@code --op}. */
  record Named(String name, List<Operation> operations) {
    @Override
    public String toString() {
      return name;
    }
  }

  static final class OperationName implements ITypeConverter<Named> {
    @Override
    public Named convert(String text) {
      List<Named> all = new ArrayList<>();
      for (Operation operation : Operation.values()) {
        all.add(new Named(operation.toString(), List.of(operation)));
      }
      all.add(new Named("message", Operation.MESSAGES));
      return Choices.parse(text, all);
    }
  }
}
