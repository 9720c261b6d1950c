package dev.remora.internal.broadcast;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.wire.BroadcastMessage.Source;
import org.jspecify.annotations.Nullable;

/** What a {@link Tracker} knows of one copy. */
final class Member {
  final NodeId node;
  final long copy;
  final long host;

  /** The copies that it gets its blocks through; null until it has been planned. */
  @Nullable Lineage lineage;

  boolean waitsForPlan;
  boolean whole;
  boolean left;
  int silentTicks;

  Member(NodeId node, long copy, long host) {
    this.node = node;
    this.copy = copy;
    this.host = host;
  }

  /** Whether it has been planned, and still takes blocks. */
  boolean isFetching() {
    return lineage != null && !whole && !left;
  }

  Source asSource(boolean near) {
    return new Source(node, copy, near);
  }
}
