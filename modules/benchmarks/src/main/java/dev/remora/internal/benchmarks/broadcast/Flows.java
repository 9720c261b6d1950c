package dev.remora.internal.benchmarks.broadcast;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bytes that each TCP socket has received. They show a receiver's place in the chain, which
 * depends on the order of joining and which the API does not tell.
 */
record Flows(Map<Socket, Long> received) {
  record Socket(String host, String port, String peerHost, String peerPort) {}

  private static final String END = "([0-9.]+)]?:(\\d+)";
  private static final Pattern LINE =
      Pattern.compile(END + "\\s+(?:\\[::ffff:)?" + END + "\\s.*\\bbytes_received:(\\d+)");

  /** Reads the lines of {@code ss -tinHO}. */
  static Flows parse(List<String> lines) {
    Map<Socket, Long> received = new HashMap<>();
    for (String line : lines) {
      Matcher it = LINE.matcher(line);
      if (it.find()) {
        received.put(
            new Socket(it.group(1), it.group(2), it.group(3), it.group(4)),
            Long.parseLong(it.group(5)));
      }
    }
    return new Flows(received);
  }

  Flows since(Flows earlier) {
    Map<Socket, Long> added = new HashMap<>(received);
    added.replaceAll((socket, bytes) -> bytes - earlier.received.getOrDefault(socket, 0L));
    return new Flows(added);
  }

  /** The hops from the source to that host, if each host's main sender leads there. */
  OptionalInt placeOf(String host, String source) {
    Optional<String> at = Optional.of(host);
    for (int hops = 0; at.isPresent() && hops <= received.size(); hops++) {
      if (at.get().equals(source)) {
        return OptionalInt.of(hops);
      }
      at = mainSenderTo(at.get());
    }
    return OptionalInt.empty();
  }

  private Optional<String> mainSenderTo(String host) {
    return received.entrySet().stream()
        .filter(it -> it.getKey().host().equals(host))
        .max(Map.Entry.comparingByValue())
        .map(it -> it.getKey().peerHost());
  }
}
