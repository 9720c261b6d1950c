package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaManager;
import dev.remora.internal.device.Devices;
import dev.remora.internal.peer.Peer;
import dev.remora.internal.peer.QueuePair;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** Starts and retires the manager's {@link Peer}s. It lives inside the manager. */
final class Peers {
  private record Entry(Route route, ActorRef<Peer.Command> actor) {}

  /** Tells the manager that one of these actors has stopped. */
  record Stopped() implements RdmaManager.Command {}

  private final ActorContext<RdmaManager.Command> context;
  private final Mailbox mailbox;
  private final Node node;
  private final Devices devices;
  private final Routes routes;
  private final Departed departed;
  private final Route localRoute;
  private final ActorRef<QueuePair.Command> local;
  private final Map<Long, Entry> live = new HashMap<>();

  /** Retired peers too: tasks that entered before the route closed must still reach them. */
  private final Map<Route, ActorRef<Peer.Command>> actors = new WeakHashMap<>();

  private final CompletableFuture<Done> allStopped = new CompletableFuture<>();
  private int running;
  private long spawned;

  Peers(
      ActorContext<RdmaManager.Command> context,
      Mailbox mailbox,
      Node node,
      Devices devices,
      Routes routes,
      Departed departed) {
    this.context = context;
    this.mailbox = mailbox;
    this.node = node;
    this.devices = devices;
    this.routes = routes;
    this.departed = departed;
    localRoute = routes.to(node.id());
    local = spawn(QueuePair.createLocal(node, localRoute), "local", Dispatchers.POLLING);
  }

  /** Takes a task whose route did not lead to a queue pair yet. */
  void onTask(Task task) {
    Route route = task.route();
    if (route.equals(localRoute)) {
      local.tell(task);
      return;
    }
    ActorRef<Peer.Command> peer = actorFor(route);
    if (peer == null) {
      task.refuse(requireNonNull(route.closedBecause()));
    } else {
      peer.tell(task);
    }
  }

  void onHandshake(NodeId from, Wire.Handshake message) {
    Entry entry = live.get(from.incarnation());
    if (entry != null) {
      entry.actor.tell(new Peer.FromPeer(message));
    } else if (message instanceof Wire.Connect) {
      Route route = routes.to(from);
      ActorRef<Peer.Command> peer = actorFor(route);
      if (peer == null) {
        String why = requireNonNull(route.closedBecause()).getMessage();
        node.courier().send(from, new Wire.Refused(message.epoch(), why));
      } else {
        peer.tell(new Peer.FromPeer(message));
      }
    }
  }

  /** Frees all that belongs to a node, and fails its operations. */
  void retire(long incarnation, TransportException why) {
    Entry entry = live.remove(incarnation);
    if (entry != null) {
      routes.close(entry.route, why);
      entry.actor.tell(new Peer.Close());
    }
  }

  /** Retires all peers. The stage completes when every link and passive end is gone. */
  CompletableFuture<Done> close() {
    routes.refuseAll();
    List.copyOf(live.keySet()).forEach(incarnation -> retire(incarnation, node.shutDown()));
    routes.close(localRoute, node.shutDown());
    local.tell(new QueuePair.Close());
    return allStopped;
  }

  void onStopped() {
    if (--running == 0) {
      allStopped.complete(Done.done());
    }
  }

  /** The route's peer, started if need be; or null, with the route closed. */
  private @Nullable ActorRef<Peer.Command> actorFor(Route route) {
    ActorRef<Peer.Command> known = actors.get(route);
    if (known != null || route.gate().isClosed()) {
      return known;
    }
    TransportException gone =
        routes.refusesAll() ? node.shutDown() : departed.whyGone(route.peer());
    if (gone != null) {
      routes.close(route, gone);
      return null;
    }
    long incarnation = route.peer().incarnation();
    Consumer<TransportException> retire = why -> mailbox.execute(() -> retire(incarnation, why));
    var actor =
        spawn(Peer.create(node, devices, route, retire), "peer-" + spawned++, Dispatchers.CONTROL);
    actors.put(route, actor);
    live.put(incarnation, new Entry(route, actor));
    return actor;
  }

  private <T> ActorRef<T> spawn(Behavior<T> behavior, String name, Props dispatcher) {
    ActorRef<T> actor = context.spawn(behavior, name, dispatcher);
    context.watchWith(actor, new Stopped());
    running++;
    return actor;
  }
}
