package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Installation;
import dev.remora.internal.endpoint.node.EndpointNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code remora node}. */
@Command(
    name = "node",
    sortOptions = false,
    description =
        "Run a node that holds named buffers in memory, until SIGTERM, when it hands them over."
            + " Flags come before the file.")
final class NodeCommand implements Runnable {
  private static final String LOGGER = "org.slf4j.simpleLogger.";

  /** The other commands log little. A client's going is no news to a node. */
  private static final Map<String, String> LOGGING =
      Map.of(
          "defaultLogLevel",
          "info",
          "showDateTime",
          "true",
          "dateTimeFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
          "log.dev.remora.internal.manager.DeviceFinder",
          "info",
          "log.org.apache.pekko",
          "warn",
          // It warns again and again while a seed is tried in a spelling that is not its own.
          "log.org.apache.pekko.remote.artery.InboundHandshake$$anon$2",
          "error",
          "log.org.apache.pekko.stream.Materializer",
          "error");

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(names = "--config", paramLabel = "FILE", description = "Settings; conf/ has examples.")
  @Nullable Path config;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "The node's name or address (default: its address on the route to the first seed, or"
              + " 127.0.0.1).")
  @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "N",
      converter = Port.class,
      description = "The node's port; 0 is any (default: 17355).")
  @Nullable Integer port;

  @Option(
      names = "--seed",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "Nodes to join. Only the first may found the cluster (default: found one).")
  List<HostPort> seeds = new ArrayList<>();

  @Option(
      names = "--capacity",
      paramLabel = "S",
      converter = Units.Size.class,
      description = "The most that it holds, such as 64GiB (default: half of the memory).")
  @Nullable Long capacity;

  @Option(
      names = "--http-host",
      paramLabel = "ADDRESS",
      description = "Where /metrics, /health and /ready listen (default: 127.0.0.1).")
  @Nullable String httpHost;

  @Option(
      names = "--http-port",
      paramLabel = "N",
      converter = Port.class,
      description = "Their port; 0 is any (default: 17357).")
  @Nullable Integer httpPort;

  @Mixin KeyOptions key = new KeyOptions();

  @Option(
      names = "--allow-unencrypted-verbs",
      description = "Use RDMA NICs beside a key. Their traffic cannot be encrypted.")
  boolean allowVerbs;

  @Mixin TransportOption transport = new TransportOption();

  /** Must come before the first logger is made. */
  static void logMore() {
    LOGGING.forEach((key, value) -> System.getProperties().putIfAbsent(LOGGER + key, value));
  }

  @Override
  public void run() {

    Configuration configuration = Configuration.of(flags(), config);
    if (configuration.settings().bootstrap() && !Installation.hasBootstrap()) {
      runAgainWithBootstrap();
    } else {
      serve(configuration);
    }
  }

  /** It ends the JVM. */
  private void runAgainWithBootstrap() {
    if (config != null && !Files.isRegularFile(config)) {
      throw new RunFailure(
          "with remora.node.bootstrap, --config is read twice; give a regular file");
    }
    ClassLoader loader = Installation.withBootstrap();
    Thread.currentThread().setContextClassLoader(loader);
    List<String> args = spec.root().commandLine().getParseResult().originalArgs();
    try {
      loader
          .loadClass(Main.class.getName())
          .getMethod("main", String[].class)
          .invoke(null, (Object) args.toArray(String[]::new));
    } catch (ReflectiveOperationException e) {
      throw new RunFailure("Cluster Bootstrap cannot be loaded; build or unpack Remora again", e);
    }
  }

  private void serve(Configuration configuration) {
    try (EndpointNode node = EndpointNode.start(configuration)) {
      var hook = new Thread(() -> leave(node), "leave");
      Runtime.getRuntime().addShutdownHook(hook);
      print(
          "listening on %s, with metrics at http://%s/metrics"
              .formatted(node.address(), node.httpAddress()));
      node.whenReady().thenRun(() -> print("ready"));
      node.whenStopped().toCompletableFuture().join();
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException signalled) {
        return;
      }
    }
    throw new RunFailure("the node has crashed, or its seeds are of another release; see its log");
  }

  private void leave(EndpointNode node) {
    node.close();
    print("stopped");
    // The JVM would report the signal, which service managers take for a failure.
    Runtime.getRuntime().halt(0);
  }

  private Map<String, Object> flags() {
    Map<String, Object> flags = new HashMap<>(key.flags());
    BiConsumer<String, @Nullable Object> set =
        (name, value) -> {
          if (value != null) {
            flags.put("remora." + name, value);
          }
        };
    set.accept("node.host", host);
    set.accept("node.port", port);
    set.accept(
        "node.seeds", seeds.isEmpty() ? null : seeds.stream().map(HostPort::toString).toList());
    set.accept("node.capacity", capacity);
    set.accept("node.http-host", httpHost);
    set.accept("node.http-port", httpPort);
    set.accept("transport", transport.given);
    set.accept("verbs.allow-unencrypted", allowVerbs ? true : null);
    return flags;
  }

  private void print(String line) {
    spec.commandLine().getOut().println(line);
  }

  static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Choices.convert(text, HostPort::parsePort);
    }
  }
}
