package dev.remora.internal.node;

import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.value.NodeId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.typed.ActorRef;

/** The routes to all nodes in use, this one included. Thread-safe; the manager closes them. */
final class Routes {
  private final Node node;
  private final Map<Long, Route> byIncarnation = new ConcurrentHashMap<>();
  private final ActorRef<Task> manager;
  private volatile boolean closed;

  Routes(Node node, ActorRef<Task> manager) {
    this.node = node;
    this.manager = manager;
  }

  /** The route to a node, made if there is none. */
  Route to(NodeId peer) {
    Route route = byIncarnation.get(peer.incarnation());
    return route != null
        ? route
        : byIncarnation.computeIfAbsent(
            peer.incarnation(), _ -> new Route(peer, node.settings().limits().backlog(), manager));
  }

  /** Takes a place in the backlog for a node, or throws why there is none. */
  Route enter(NodeId peer) {
    while (!closed) {
      Route route = to(peer);
      if (route.gate().tryEnter()) {
        return route;
      }
      if (!route.gate().isClosed()) {
        throw new TransportException(
            Fault.OVERLOADED,
            "remora.limits.backlog = %d operations are waiting for %s; wait for some results first"
                .formatted(node.settings().limits().backlog(), peer));
      }
      if (route.equals(byIncarnation.get(peer.incarnation()))) {
        break; // Its queue pair stopped with the actor system.
      }
    }
    throw node.shutDown();
  }

  /** Closes a route. The next operation for that node gets a new one. */
  void close(Route route, TransportException why) {
    byIncarnation.remove(route.peer().incarnation(), route);
    route.close(why);
  }

  /** Refuses all operations from now on. */
  void refuseAll() {
    closed = true;
  }

  boolean refusesAll() {
    return closed;
  }

  boolean areEmpty() {
    return byIncarnation.values().stream().allMatch(route -> route.gate().inside() == 0);
  }
}
