package dev.remora.internal.endpoint;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the user has set: flags first, then system properties, then the file. */
public record Configuration(Config flags, Config file) {
  /** Nodes compare it when they join. */
  public static final String PROTOCOL = "remora-endpoint-protocol";

  private static final String HOSTNAME = "pekko.remote.artery.canonical.hostname";
  private static final String PORT = "pekko.remote.artery.canonical.port";

  /** A file that had both could say two things. */
  private static final Map<String, String> REPLACED =
      Map.of(HOSTNAME, "host", PORT, "port", "pekko.cluster.seed-nodes", "seeds");

  /** A client may be given a node's file, but cannot have that node's ports. */
  private static final List<String> NODE_ONLY =
      List.of(
          "pekko.remote.artery.bind",
          "remora.tcp.host",
          "remora.tcp.port",
          "remora.tcp.advertised-host",
          "remora.tcp.advertised-port");

  public static Configuration of(Map<String, ?> flags, @Nullable Path file) {
    return new Configuration(
        ConfigFactory.parseMap(flags, "the command line"),
        file == null ? ConfigFactory.empty() : read(file));
  }

  public EndpointSettings settings() {
    Config all = over(file, "node.conf");
    Config own = file.resolveWith(all);
    REPLACED.forEach(
        (theirs, ours) -> {
          if (own.hasPath(theirs)) {
            throw new ConfigException.BadValue(
                own.getValue(theirs).origin(),
                theirs,
                "set " + EndpointSettings.ROOT + ours + " in its place");
          }
        });
    return EndpointSettings.from(all);
  }

  /** For a node's actor system. */
  public Config ofNode(HostPort address, ClassLoader loader) {
    Config defaults =
        settings().bootstrap()
            ? resource("bootstrap.conf").withFallback(resource("node.conf"))
            : resource("node.conf");
    // The capacity is a node's limit. The library's default would refuse puts below it.
    Config pinned =
        ConfigFactory.parseMap(
            Map.of("remora.limits.pinned-bytes", EndpointSettings.machineMemoryBytes()));
    return ConfigFactory.parseMap(
            Map.of(HOSTNAME, address.host(), PORT, address.port(), PROTOCOL, Protocol.VERSION))
        .withFallback(over(file, defaults.withFallback(pinned), loader));
  }

  /** For a client's actor system. */
  public Config ofClient(String host) {
    Config shared = file.resolveWith(over(file, "node.conf"));
    for (String path : NODE_ONLY) {
      shared = shared.withoutPath(path);
    }
    return ConfigFactory.parseMap(Map.of(HOSTNAME, host, "pekko.actor.provider", "remote"))
        .withFallback(over(shared, "client.conf"));
  }

  private Config over(Config own, String defaults) {
    return over(own, resource(defaults), Configuration.class.getClassLoader());
  }

  private Config over(Config own, Config defaults, ClassLoader loader) {
    return flags
        .withFallback(ConfigFactory.defaultOverrides())
        .withFallback(own)
        .withFallback(
            ConfigFactory.parseMap(
                Map.of(
                    EndpointSettings.ROOT + "key", System.getenv().getOrDefault("REMORA_KEY", "")),
                "REMORA_KEY"))
        .withFallback(defaults)
        .withFallback(resource("endpoint.conf"))
        .withFallback(ConfigFactory.defaultReferenceUnresolved(loader))
        .resolve();
  }

  private static Config resource(String name) {
    return ConfigFactory.parseResources(Configuration.class, name);
  }

  private static Config read(Path file) {
    try (var in = Files.newInputStream(file)) {
      // The parser's own errors would not say which of these it is.
      boolean rereadable = Files.isRegularFile(file) || Files.isDirectory(file);
      String start = rereadable ? new String(in.readNBytes(1 << 16), StandardCharsets.UTF_8) : "";
      if (start.contains("\0")) {
        throw new IOException("it is UTF-16, or no text at all; save it as UTF-8");
      }
      if (start.contains("\r") && !start.contains("\n") && start.lines().count() > 1) {
        throw new IOException("its lines end in CR alone; save it with LF or CRLF");
      }
      return ConfigFactory.parseFile(
          file.toFile(),
          ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false));
    } catch (IOException e) {
      throw Problem.ofFile("read", file, e);
    }
  }
}
