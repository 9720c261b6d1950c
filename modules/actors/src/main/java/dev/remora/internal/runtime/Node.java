package dev.remora.internal.runtime;

import dev.remora.RdmaEvent;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Courier;
import java.util.function.Consumer;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/** What all of a node's actors share. All of it is immutable or thread-safe. */
public record Node(
    NodeId id,
    Settings settings,
    GrantTable grants,
    Courier courier,
    Consumer<RdmaEvent> events,
    ConnectionMeters connections) {
  public boolean is(NodeId other) {
    return id.incarnation() == other.incarnation();
  }

  /** The failure of everything that comes too late. */
  public TransportException shutDown() {
    return new TransportException(Fault.SHUT_DOWN, id + " is shutting down");
  }

  /** Why no message can ever reach another node, or null if one might. */
  public @Nullable TransportException whyNeverReachable(NodeId other) {
    Address here = id.address();
    if (other.address().equals(here)) {
      return here.hasGlobalScope()
          ? restarted(other)
          : new TransportException(
              Fault.STALE_HANDLE,
              "the handle is from another actor system named %s, which the local provider cannot reach; both need pekko.actor.provider = cluster"
                  .formatted(here.system()));
    }
    if (here.hasLocalScope()
        || other.address().hasLocalScope()
        || !here.protocol().equals(other.address().protocol())) {
      return new TransportException(
          Fault.UNREACHABLE,
          "%s cannot reach %s; both need pekko.actor.provider = cluster".formatted(here, other));
    }
    return null;
  }

  public String silenceOf(NodeId other) {
    return "%s did not answer within remora.connect-timeout = %d ms; it is down or cut off, or does not run this version of Remora"
        .formatted(other, settings.connectTimeout().toMillis());
  }

  public static TransportException restarted(NodeId node) {
    return new TransportException(
        Fault.STALE_HANDLE, node + " has restarted since it made the handle; get a new one");
  }
}
