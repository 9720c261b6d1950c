package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A node's copies. It frees one when the table has ceased to list it, or never will. It lives
 * inside the {@link Registry}'s actor; any thread may count.
 */
final class Shelf {
  private static final class Item {
    final String name;
    final long copy;
    final long claim;
    final Value value;

    /** The count of writes after which its claim changes nothing. */
    long settledAt = Long.MAX_VALUE;

    Item(String name, long copy, long claim, Value value) {
      this.name = name;
      this.copy = copy;
      this.claim = claim;
      this.value = value;
    }
  }

  private final NodeKey self;

  /**
   * Those that the table lists, by their names, and those that it may come to list, by their
   * numbers.
   */
  private final Map<String, Item> named = new ConcurrentHashMap<>();

  private final Map<Long, Item> claimed = new HashMap<>();

  Shelf(NodeKey self) {
    this.self = self;
  }

  int count() {
    return named.size();
  }

  Set<String> names() {
    return named.keySet();
  }

  boolean hasClaims() {
    return !claimed.isEmpty();
  }

  /** Takes over a hold on the value. */
  void add(String name, long copy, long claim, Value value) {
    claimed.put(copy, new Item(name, copy, claim, value));
  }

  /** The caller must release it. */
  Optional<Value> hold(String name, long copy) {
    return Optional.ofNullable(claimed.getOrDefault(copy, named.get(name)))
        .filter(it -> it.copy == copy)
        .map(it -> it.value.hold());
  }

  /** Empty once the copy has been listed or freed. */
  Optional<Long> claimOf(long copy) {
    return Optional.ofNullable(claimed.get(copy)).map(it -> it.claim);
  }

  void onSettled(long copy, long writes) {
    Optional.ofNullable(claimed.get(copy)).ifPresent(it -> it.settledAt = writes);
  }

  /** The table has only writes that will never be undone, and no other name has changed. */
  void onCommitted(Table table, Collection<String> changed) {
    for (String name : changed) {
      Item item = named.get(name);
      if (item != null && !isListed(item, table)) {
        named.remove(name);
        item.value.release();
      }
    }
    for (Item item : List.copyOf(claimed.values())) {
      if (isListed(item, table)) {
        named.put(item.name, claimed.remove(item.copy));
      } else if (table.writes() >= item.settledAt) {
        claimed.remove(item.copy);
        item.value.release();
      }
    }
  }

  private boolean isListed(Item item, Table table) {
    return table
        .find(item.name)
        .filter(it -> it.holders().contains(new Holder(self, item.copy)))
        .isPresent();
  }
}
