package dev.remora.internal.cli;

import dev.remora.internal.endpoint.ClusterKey;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.node.EndpointNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs the client's commands against a node of its own on loopback. The launcher has the JVM record
 * that run, so that later commands start from its AOT cache.
 */
public final class Rehearsal {
  private Rehearsal() {}

  /** Takes an empty folder that only this user can enter. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Path key = folder.resolve("key");
    String file = Files.write(folder.resolve("file"), new byte[4 << 20]).toString();
    ClusterKey.generate(key);
    Map<String, ?> settings =
        Map.of(
            "remora.node.port",
            0,
            "remora.node.http-port",
            0,
            "remora.node.key",
            key.toString(),
            "remora.node.capacity",
            "64MiB");
    int failures = 0;
    try (EndpointNode node = EndpointNode.start(Configuration.of(settings, null))) {
      node.whenReady().toCompletableFuture().join();
      for (List<String> words :
          List.of(
              List.of("put", file, "name"),
              List.of("get", "name", file, "--transport=tcp"),
              List.of("ls"),
              List.of("status", "--json"),
              List.of("rm", "name"))) {
        failures +=
            Main.run(
                Stream.concat(words.stream(), Stream.of("--seed=" + node.address(), "--key=" + key))
                    .toArray(String[]::new));
      }
    }
    System.exit(failures == 0 ? 0 : Main.FAILED);
  }
}
