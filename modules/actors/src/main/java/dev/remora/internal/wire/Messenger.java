package dev.remora.internal.wire;

import dev.remora.internal.model.NodeId;

/** Takes messages to other nodes' managers, at most once. Any thread may call it. */
@FunctionalInterface
public interface Messenger {
  void send(NodeId to, Wire message);
}
