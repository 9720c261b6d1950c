package dev.remora.internal.wire;

import dev.remora.RdmaManager;
import dev.remora.internal.value.FormatVersion;
import dev.remora.internal.value.NodeId;

/**
 * A message from one manager to another.
 *
 * @param v the format's version
 * @param to the incarnation that it is meant for; another one at that address does not act on it
 */
public record Envelope(int v, NodeId from, long to, Wire body) implements RdmaManager.Command {
  public Envelope {
    FormatVersion.check("message", v);
  }
}
