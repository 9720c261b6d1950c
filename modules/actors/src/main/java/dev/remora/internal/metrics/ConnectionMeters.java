package dev.remora.internal.metrics;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts a node's connections. Thread-safe. */
public final class ConnectionMeters {
  private record Key(Metric metric, String transport, String detail) {}

  /** The counts of all peers' rails that have one number. */
  public record OfRail(LongAdder up, LongAdder down, LongAdder transferred, LongAdder failures) {}

  private final Meters meters;
  private final Map<Integer, OfRail> rails = new ConcurrentHashMap<>();

  /** Filled at the start, so that a first reconnection is a rise and not a new series. */
  private final Map<Key, LongAdder> counts = new HashMap<>();

  /** {@code transports}: the fastest first. */
  public ConnectionMeters(Meters meters, List<String> transports) {
    this.meters = meters;
    for (String transport : transports) {
      for (String direction : List.of(direction(true), direction(false))) {
        var up = new LongAdder();
        counts.put(new Key(Metric.CONNECTIONS, transport, direction), up);
        meters.gauge(Metric.CONNECTIONS, up::sum, transport, direction);
      }
      counts.put(
          new Key(Metric.RECONNECTIONS, transport, ""),
          meters.counter(Metric.RECONNECTIONS, transport));
      for (String faster : transports.subList(0, transports.indexOf(transport))) {
        counts.put(
            new Key(Metric.FALLBACKS, transport, faster),
            meters.counter(Metric.FALLBACKS, transport, faster));
      }
    }
  }

  public OfRail ofRail(int number) {
    return rails.computeIfAbsent(
        number,
        _ -> {
          String path = Integer.toString(number);
          var made =
              new OfRail(
                  new LongAdder(),
                  new LongAdder(),
                  meters.counter(Metric.PATH_BYTES, path),
                  meters.counter(Metric.PATH_FAILURES, path));
          meters.gauge(Metric.PATHS, made.up::sum, path, "up");
          meters.gauge(Metric.PATHS, made.down::sum, path, "down");
          return made;
        });
  }

  public void onUp(String transport, boolean outbound) {
    add(Metric.CONNECTIONS, transport, direction(outbound), 1);
  }

  public void onDown(String transport, boolean outbound) {
    add(Metric.CONNECTIONS, transport, direction(outbound), -1);
  }

  public void onReconnected(String transport) {
    add(Metric.RECONNECTIONS, transport, "", 1);
  }

  public void onFallback(String transport, String skipped) {
    add(Metric.FALLBACKS, transport, skipped, 1);
  }

  private void add(Metric metric, String transport, String detail, int change) {
    requireNonNull(counts.get(new Key(metric, transport, detail))).add(change);
  }

  private static String direction(boolean outbound) {
    return outbound ? "outbound" : "inbound";
  }
}
