package dev.remora.internal.benchmarks.pair;

import java.util.List;

/**
 * Where the two nodes run.
 *
 * @param secondPrefix a command that starts the second JVM, such as {@code ip netns exec other}
 */
public record Placement(String host, String secondHost, List<String> secondPrefix) {
  public static final Placement LOOPBACK = new Placement("127.0.0.1", "127.0.0.1", List.of());
}
