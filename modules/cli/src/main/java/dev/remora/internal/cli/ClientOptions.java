package dev.remora.internal.cli;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.client.Client;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that works against a running node. */
final class ClientOptions {
  @Option(
      names = "--seed",
      paramLabel = "HOST:PORT",
      split = ",",
      description =
          "The node to ask; of several, the first that listens (default: the one of --config, or"
              + " 127.0.0.1:17355).")
  List<HostPort> seeds = new ArrayList<>();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings, such as a node's own file.")
  @Nullable Path config;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "Where nodes reach this client (default: its address on the route to the seed).")
  @Nullable String host;

  @Mixin KeyOptions key = new KeyOptions();
  @Mixin TransportOption transport = new TransportOption();

  boolean isGiven() {
    return !seeds.isEmpty() || config != null || host != null || key.isGiven();
  }

  Client connect() {
    Map<String, Object> flags = new HashMap<>(key.flags());
    if (transport.given != null) {
      flags.put("remora.transport", transport.given);
    }
    return Client.connect(Configuration.of(flags, config), seeds, host);
  }
}
