package dev.remora.internal.wire;

import dev.remora.internal.value.NodeId;

/** Takes messages to other nodes' managers, at most once. Any thread may call it. */
@FunctionalInterface
public interface Courier {
  void send(NodeId to, Wire message);
}
