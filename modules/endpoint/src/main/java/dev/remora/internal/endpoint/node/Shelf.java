package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.Entry;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A node's names and their values. It lives inside the {@link Store}; any thread may count them.
 */
final class Shelf {
  /** A page must fit a frame of remoting. */
  private static final int PAGE_BYTES = 100_000;

  private static final int ENTRY_BYTES = 100;

  private record Item(Entry entry, Value value) {}

  private final NavigableMap<String, Item> items = new TreeMap<>();
  private volatile int count;

  int count() {
    return count;
  }

  Optional<Entry> find(String name) {
    return Optional.ofNullable(items.get(name)).map(Item::entry);
  }

  /** The caller must release it. */
  Value hold(String name) {
    Item item = items.get(name);
    if (item == null) {
      throw Problem.unknownName(name, "");
    }
    return item.value.hold();
  }

  Listed pageAfter(String name) {
    List<Entry> entries = new ArrayList<>();
    int bytes = 0;
    for (Item item : items.tailMap(name, false).values()) {
      bytes += ENTRY_BYTES + 3 * item.entry.name().length();
      if (bytes > PAGE_BYTES) {
        return new Listed(entries, true);
      }
      entries.add(item.entry);
    }
    return new Listed(entries, false);
  }

  /**
   * Takes over a hold on the value. Its version is above {@code after}, however wrong the clocks
   * are.
   */
  Version keep(String name, Value value, long after) {
    long now = System.currentTimeMillis();
    long earlier = Math.max(after, find(name).map(it -> it.version().clock()).orElse(0L));
    var version = new Version(Math.max(now, earlier + 1), ThreadLocalRandom.current().nextLong());
    drop(name, version);
    items.put(name, new Item(new Entry(name, value.size(), version, now), value));
    count = items.size();
    return version;
  }

  void drop(String name, Version upTo) {
    Item item = items.get(name);
    if (item != null && item.entry.version().compareTo(upTo) <= 0) {
      items.remove(name);
      count = items.size();
      item.value.release();
    }
  }
}
