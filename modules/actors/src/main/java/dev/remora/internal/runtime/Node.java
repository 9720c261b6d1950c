package dev.remora.internal.runtime;

import dev.remora.internal.config.Settings;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GrantTable;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/** A node's identity, settings, grants and time. All of it is immutable or thread-safe. */
public record Node(NodeId id, Settings settings, GrantTable grants, Clock clock) {
  public boolean is(NodeId other) {
    return id.incarnation() == other.incarnation();
  }

  /** The failure of everything that comes too late. */
  public TransportException shutDown() {
    return new TransportException(Fault.SHUT_DOWN, id + " is shutting down");
  }

  /** The refusal of an operation for a peer or an inbox that has too many waiting. */
  public TransportException backlogFull(Object target) {
    return new TransportException(
        Fault.OVERLOADED,
        "remora.limits.backlog = %d operations are waiting for %s; wait for some results first"
            .formatted(settings.limits().backlog(), target));
  }

  /** Returns why no message can ever reach another node, or null if one might. */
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
