package dev.remora.internal.benchmarks.links;

import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** How many bytes of a transfer had completed, and when. Times are in nanoseconds. */
final class Progress {
  static final Duration WINDOW = Duration.ofMillis(250);

  /** Has only the samples at which the count rose. */
  private final NavigableMap<Long, Long> bytesAt = new TreeMap<>();

  Progress(long startNanos) {
    bytesAt.put(startNanos, 0L);
  }

  void add(long nanos, long bytes) {
    if (bytes > bytesAt.lastEntry().getValue()) {
      bytesAt.put(nanos, bytes);
    }
  }

  /** The longest time without progress, of those that end between the cut and {@code endNanos}. */
  Duration longestStall(long cutNanos, long endNanos) {
    long last = bytesAt.headMap(cutNanos, true).lastKey();
    long longest = 0;
    for (long nanos : bytesAt.tailMap(cutNanos, false).keySet()) {
      longest = Math.max(longest, nanos - last);
      last = nanos;
    }
    return Duration.ofNanos(Math.max(longest, endNanos - last));
  }

  /** The bytes a second from the cut to {@code endNanos}. */
  double meanRate(long cutNanos, long endNanos) {
    long before = bytesAt.headMap(cutNanos, true).lastEntry().getValue();
    return (bytesAt.lastEntry().getValue() - before) * 1e9 / (endNanos - cutNanos);
  }

  /**
   * The time from the cut until every later {@link #WINDOW} has that rate. It is empty if the last
   * whole window is slower.
   */
  Optional<Duration> timeUntilRate(long cutNanos, long endNanos, double bytesPerSecond) {
    long window = WINDOW.toNanos();
    Optional<Duration> since = Optional.empty();
    for (Map.Entry<Long, Long> from : bytesAt.tailMap(cutNanos, true).entrySet()) {
      if (from.getKey() + window > endNanos) {
        break;
      }
      long moved =
          bytesAt.headMap(from.getKey() + window, true).lastEntry().getValue() - from.getValue();
      if (moved * 1e9 / window < bytesPerSecond) {
        since = Optional.empty();
      } else if (since.isEmpty()) {
        since = Optional.of(Duration.ofNanos(from.getKey() - cutNanos));
      }
    }
    return since;
  }
}
