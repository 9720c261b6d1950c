package dev.remora.internal.peer;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.wire.Wire;
import java.util.HashMap;
import java.util.Map;

/**
 * The lost links to one peer that could still land a write. The peer is asked to fence each, which
 * means to close its end and to confirm that.
 */
final class Fences {
  private record Lost(long epoch, long askAtNanos) {}

  private final Node node;
  private final NodeId peer;
  private final ControlChannels controls;
  private final Map<PathId, Lost> unconfirmed = new HashMap<>();

  Fences(Node node, NodeId peer, ControlChannels controls) {
    this.node = node;
    this.peer = peer;
    this.controls = controls;
  }

  boolean areConfirmed() {
    return unconfirmed.isEmpty();
  }

  /** Notes the loss of the link that the try with this epoch had made. */
  void onLost(PathId path, long epoch) {
    unconfirmed.put(path, new Lost(epoch, node.clock().nanoTime()));
  }

  /** The peer has released the old end before it made the new one. */
  void onConnected(PathId path) {
    unconfirmed.remove(path);
  }

  void onFenced(Wire.Fenced fenced) {
    unconfirmed.computeIfPresent(
        fenced.path(), (_, lost) -> lost.epoch <= fenced.epoch() ? null : lost);
  }

  /** Asks for the new fences, and again for those whose answer is overdue. */
  void ask() {
    long now = node.clock().nanoTime();
    for (Map.Entry<PathId, Lost> entry : unconfirmed.entrySet()) {
      Lost lost = entry.getValue();
      if (now - lost.askAtNanos >= 0) {
        entry.setValue(new Lost(lost.epoch, now + node.settings().handshakeRetry().toNanos()));
        controls.send(peer, new Wire.Fence(entry.getKey(), lost.epoch));
      }
    }
  }
}
