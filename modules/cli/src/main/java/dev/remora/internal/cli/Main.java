package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Problem;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code remora} command: its subcommands, error lines and exit codes. */
@Command(
    name = "remora",
    description = "RDMA for Apache Pekko clusters.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Version.class,
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {
      "0:Success.",
      Main.FAILED + ":The command could not do its work.",
      Main.USAGE + ":The command line is wrong.",
      Main.MISMATCH + ":Bytes arrived that differ from those sent.",
      Main.NO_NODE + ":No node answers, or it cannot reach its cluster.",
      Main.UNKNOWN_NAME + ":No buffer has that name.",
      Main.FULL + ":The node has no room for a put.",
      Main.FILE + ":A file cannot be read or written.",
      Main.LOCKED + ":The key is missing or wrong."
    })
public final class Main {
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int MISMATCH = 3;
  static final int NO_NODE = 4;
  static final int UNKNOWN_NAME = 5;
  static final int FULL = 6;
  static final int FILE = 7;
  static final int LOCKED = 8;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    if (args.length > 0 && args[0].equals("node")) {
      NodeCommand.logMore();
    }
    // SLF4J warns if several threads ask for the first logger at once.
    LoggerFactory.getILoggerFactory();
    System.exit(run(args));
  }

  static int run(String... args) {
    return commandLine(RegionPair::op, args).execute(args);
  }

  /** Reading a subcommand's flags is slow, so a client's command line has no other than its own. */
  static CommandLine commandLine(DemoCommand.Transfers transfers, String... args) {
    List<Object> all =
        List.of(
            new NodeCommand(),
            new PutCommand(),
            new GetCommand(),
            new ListCommand(),
            new RemoveCommand(),
            new StatusCommand(),
            new KeygenCommand(),
            new RecoverCommand(),
            new DemoCommand(transfers),
            new BenchCommand(),
            new DevicesCommand(),
            new DoctorCommand(),
            new ClasspathCommand(),
            new CompletionCommand());
    List<Object> named =
        all.stream()
            .filter(
                it ->
                    it instanceof ClientCommand
                        && args.length > 0
                        && it.getClass().getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    var line = new CommandLine(new Main());
    (named.isEmpty() ? all : named).forEach(line::addSubcommand);
    return line.registerConverter(HostPort.class, text -> Choices.convert(text, HostPort::parse))
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((problem, _) -> onBadUsage(problem))
        .setExecutionExceptionHandler((problem, command, _) -> onFailure(problem, command));
  }

  private static int onBadUsage(ParameterException problem) {
    CommandLine command = problem.getCommandLine();
    if (command.getParent() == null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(command.getErr());
    } else {
      String name = command.getCommandSpec().qualifiedName();
      command
          .getErr()
          .println(
              "remora: "
                  + Names.oneLine(String.valueOf(problem.getMessage()))
                  + " (see "
                  + name
                  + " --help)");
    }
    return USAGE;
  }

  private static int onFailure(Exception problem, CommandLine command) {
    LoggerFactory.getLogger(Main.class).debug("The command failed", problem);
    command.getErr().println("remora: " + Names.oneLine(RunFailure.describe(problem)));
    return switch (Problem.from(problem).kind()) {
      case OTHER -> FAILED;
      case MISMATCH -> MISMATCH;
      case NO_NODE -> NO_NODE;
      case UNKNOWN_NAME -> UNKNOWN_NAME;
      case FULL -> FULL;
      case FILE -> FILE;
      case LOCKED -> LOCKED;
    };
  }
}
