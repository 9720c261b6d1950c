package dev.remora.internal.peer;

import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.typed.ActorRef;

/** The routes to all nodes in use, this one included. Thread-safe; the manager closes them. */
public final class Routes {
  private final Node node;
  private final Map<Route.Key, Route> byKey = new ConcurrentHashMap<>();
  private final ActorRef<Route.Wanted> manager;
  private volatile boolean closed;

  public Routes(Node node, ActorRef<Route.Wanted> manager) {
    this.node = node;
    this.manager = manager;
  }

  /** The route to a node, made if there is none. */
  public Route to(NodeId peer, long channel) {
    var key = new Route.Key(peer.incarnation(), channel);
    Route route = byKey.get(key);
    return route != null
        ? route
        : byKey.computeIfAbsent(
            key, _ -> new Route(peer, key, node.settings().limits().backlog(), manager));
  }

  /** Takes a place in the backlog for a node, or throws why there is none. */
  public Route enter(NodeId peer, long channel) {
    while (!closed) {
      Route route = to(peer, channel);
      if (route.gate().tryEnter()) {
        return route;
      }
      if (!route.gate().isClosed()) {
        throw new TransportException(
            Fault.OVERLOADED,
            "remora.limits.backlog = %d operations are waiting for %s; wait for some results first"
                .formatted(node.settings().limits().backlog(), peer));
      }
      if (route.equals(byKey.computeIfPresent(route.key(), (_, same) -> same))) {
        break; // Its queue pair stopped with the actor system.
      }
    }
    throw node.shutDown();
  }

  /** Closes a route. The next operation for that node gets a new one. */
  public void close(Route route, TransportException why) {
    byKey.remove(route.key(), route);
    route.close(why);
  }

  /** Lets no more tasks enter a route that has none, so that closing it fails nothing. */
  public boolean closeIfEmpty(Route route) {
    byKey.computeIfPresent(
        route.key(), (_, it) -> it.equals(route) && route.gate().closeIfEmpty() ? null : it);
    return route.gate().isClosed();
  }

  /** Refuses all operations from now on. */
  public void refuseAll() {
    closed = true;
  }

  public boolean refusesAll() {
    return closed;
  }

  public long backlog() {
    return byKey.values().stream().mapToLong(route -> route.gate().inside()).sum();
  }

  public boolean areEmpty() {
    return byKey.values().stream().allMatch(route -> route.gate().inside() == 0);
  }
}
