package dev.remora.internal.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A counter with a bound for each key. Thread-safe. */
public final class KeyedLimiter {
  private final Map<Long, Integer> counts = new ConcurrentHashMap<>();
  private final int limit;

  public KeyedLimiter(int limit) {
    this.limit = limit;
  }

  /** Returns false if the key's count is at the limit. */
  public boolean tryEnter(long key) {
    boolean fits = counts.merge(key, 1, Integer::sum) <= limit;
    if (!fits) {
      leave(key);
    }
    return fits;
  }

  public void leave(long key) {
    counts.computeIfPresent(key, (_, count) -> count == 1 ? null : count - 1);
  }

  /** The sum over all keys. */
  public long inside() {
    return counts.values().stream().mapToLong(count -> count).sum();
  }
}
