package dev.remora.internal.node;

import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The incarnations that are known to be gone, and why. The oldest are forgotten. Thread-safe. */
final class Departed {
  private static final int REMEMBERED = 10_000;

  private final Node node;
  private final LinkedHashMap<Long, TransportException> reasons = new LinkedHashMap<>();

  Departed(Node node) {
    this.node = node;
  }

  synchronized void add(long incarnation, TransportException why) {
    reasons.put(incarnation, why);
    if (reasons.size() > REMEMBERED) {
      reasons.pollFirstEntry();
    }
  }

  /** Why it is no use talking to another node, or null if it may be. */
  synchronized @Nullable TransportException whyGone(NodeId other) {
    TransportException known = reasons.get(other.incarnation());
    return known != null ? known : node.whyNeverReachable(other);
  }
}
