package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaConnection;
import dev.remora.RdmaManager;
import dev.remora.internal.device.Devices;
import dev.remora.internal.peer.Peer;
import dev.remora.internal.peer.QueuePair;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** Starts, finds and retires the manager's {@link Peer}s. It lives inside the manager. */
final class Peers {
  /** Tells the manager that one of these actors has stopped. */
  record Stopped(long incarnation, CompletableFuture<Done> stopped)
      implements RdmaManager.Command {}

  private final ActorContext<RdmaManager.Command> context;
  private final Mailbox mailbox;
  private final Node node;
  private final Devices devices;
  private final Routes routes;
  private final Departed departed;
  private final Route localRoute;
  private final ActorRef<QueuePair.Command> local;
  private final Map<Long, Route> live = new HashMap<>();

  /** Completes when a node's newest actor has stopped, which it does after its predecessors. */
  private final Map<Long, CompletableFuture<Done>> running = new HashMap<>();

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
    local = context.spawn(QueuePair.createLocal(node, localRoute), "local", Dispatchers.POLLING);
    watch(local, node.id());
  }

  /** Takes a task whose route did not lead to a queue pair yet. */
  void onTask(Task task) {
    if (task.route().equals(localRoute)) {
      local.tell(task);
    } else {
      tell(task.route(), task, task::refuse);
    }
  }

  void onHandshake(NodeId from, Wire.Handshake message) {
    if (message instanceof Wire.Connect || live.containsKey(from.incarnation())) {
      tell(
          from,
          new Peer.FromPeer(message),
          why -> node.courier().send(from, new Wire.Refused(message.epoch(), why.getMessage())));
    }
  }

  /** Tells a node's peer, which is started if need be, or else says why that node has none. */
  void tell(NodeId peer, Peer.Command message, Consumer<TransportException> otherwise) {
    tell(routes.to(peer), message, otherwise);
  }

  private void tell(Route route, Peer.Command message, Consumer<TransportException> otherwise) {
    if (route.actor() == null && !route.gate().isClosed()) {
      start(route);
    }
    // A retired peer stays until the tasks that had entered its route have reached it.
    ActorRef<Peer.Command> actor = route.actor();
    if (actor == null) {
      otherwise.accept(requireNonNull(route.closedBecause()));
    } else {
      actor.tell(message);
    }
  }

  CompletableFuture<List<RdmaConnection>> connections() {
    List<CompletableFuture<List<RdmaConnection>>> parts = new ArrayList<>();
    for (Route route : live.values()) {
      var part = new CompletableFuture<List<RdmaConnection>>();
      tell(route, new Peer.Describe(part), part::completeExceptionally);
      parts.add(part);
    }
    return Stages.all(parts)
        .thenApply(_ -> parts.stream().flatMap(it -> it.join().stream()).toList());
  }

  /** The stage completes when both connections with that address are gone. */
  CompletableFuture<Done> disconnect(Address address) {
    var why =
        new TransportException(Fault.UNREACHABLE, node.id() + " has disconnected from " + address);
    List<Route> leaving =
        live.values().stream().filter(it -> it.peer().address().equals(address)).toList();
    leaving.forEach(route -> retire(route, why));
    return Stages.all(leaving.stream().map(route -> whenStopped(route.peer())).toList());
  }

  /** Frees all that belongs to a node, and fails its operations. */
  void retire(long incarnation, TransportException why) {
    Route route = live.get(incarnation);
    if (route != null) {
      retire(route, why);
    }
  }

  private void retire(Route route, TransportException why) {
    if (live.remove(route.peer().incarnation(), route)) {
      routes.close(route, why);
      requireNonNull(route.actor()).tell(new Peer.Close(why));
    }
  }

  /** Retires all peers. The stage completes when every link and passive end is gone. */
  CompletableFuture<Done> close() {
    routes.refuseAll();
    List.copyOf(live.values()).forEach(route -> retire(route, node.shutDown()));
    routes.close(localRoute, node.shutDown());
    local.tell(new QueuePair.Close());
    return Stages.all(running.values());
  }

  void onStopped(Stopped message) {
    running.remove(message.incarnation, message.stopped);
    message.stopped.complete(Done.done());
  }

  /** Gives the route an actor, or closes it. */
  private void start(Route route) {
    NodeId peer = route.peer();
    TransportException gone = routes.refusesAll() ? node.shutDown() : departed.whyGone(peer);
    if (gone != null) {
      routes.close(route, gone);
      return;
    }
    // A node that is no member is never removed, so its successor is the only news of its end.
    live.values().stream()
        .map(Route::peer)
        .filter(other -> other.address().equals(peer.address()))
        .forEach(other -> node.courier().send(other, new Wire.Ping()));
    var ties =
        new Peer.Ties(route, whenStopped(peer), why -> mailbox.execute(() -> retire(route, why)));
    var actor =
        context.spawn(Peer.create(node, devices, ties), "peer-" + spawned++, Dispatchers.CONTROL);
    route.setActor(actor);
    live.put(peer.incarnation(), route);
    watch(actor, peer);
  }

  private CompletableFuture<Done> whenStopped(NodeId peer) {
    return running.getOrDefault(peer.incarnation(), Stages.done());
  }

  private void watch(ActorRef<?> actor, NodeId peer) {
    var stopped = new CompletableFuture<Done>();
    running.put(peer.incarnation(), stopped);
    context.watchWith(actor, new Stopped(peer.incarnation(), stopped));
  }
}
