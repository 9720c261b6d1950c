package dev.remora.internal.runtime;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.base.TransportException;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The incarnations that are known to be gone, and why. The oldest are forgotten. Thread-safe. */
public final class DepartedNodes {
  private static final int REMEMBERED = 10_000;

  private final Node node;
  private final LinkedHashMap<Long, TransportException> reasons = new LinkedHashMap<>();

  public DepartedNodes(Node node) {
    this.node = node;
  }

  public synchronized void add(long incarnation, TransportException why) {
    reasons.put(incarnation, why);
    if (reasons.size() > REMEMBERED) {
      reasons.pollFirstEntry();
    }
  }

  /** Returns why the node cannot be contacted, or null if it can. */
  public synchronized @Nullable TransportException whyGone(NodeId other) {
    TransportException known = reasons.get(other.incarnation());
    return known != null ? known : node.whyNeverReachable(other);
  }
}
