package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaConnection;
import dev.remora.RdmaManager;
import dev.remora.internal.inbox.OpenInbox;
import dev.remora.internal.peer.Channel;
import dev.remora.internal.peer.Peer;
import dev.remora.internal.peer.QueuePair;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Routes;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** Starts, finds and retires the manager's {@link Peer}s. It lives inside the manager. */
final class Peers {
  /** Tells the manager that one of these actors has stopped. */
  record Stopped(Route.Key key, CompletableFuture<Done> stopped) implements RdmaManager.Command {}

  private final ActorContext<RdmaManager.Command> context;
  private final Mailbox mailbox;
  private final Node node;
  private final Channels channels;
  private final Routes routes;
  private final Departed departed;
  private final Outsiders outsiders;
  private final Route localRoute;
  private final ActorRef<QueuePair.Command> local;
  private final Map<Route.Key, Route> live = new HashMap<>();

  /** Completes when a route's newest actor has stopped, which it does after its predecessors. */
  private final Map<Route.Key, CompletableFuture<Done>> running = new HashMap<>();

  private long spawned;

  Peers(
      ActorContext<RdmaManager.Command> context,
      Mailbox mailbox,
      Channels channels,
      Routes routes,
      Departed departed) {
    this.context = context;
    this.mailbox = mailbox;
    this.node = channels.node();
    this.channels = channels;
    this.routes = routes;
    this.departed = departed;
    outsiders = new Outsiders(node, mailbox, new ClusterView(context.getSystem()), this);
    localRoute = routes.to(node.id(), Route.MAIN);
    local = context.spawn(QueuePair.createLocal(node, localRoute), "local", Dispatchers.POLLING);
    watch(local, localRoute.key());
  }

  void onWanted(Route route) {
    if (!route.equals(localRoute) && actorOf(route) == null) {
      route.refuseWaiting(requireNonNull(route.closedBecause()));
    }
  }

  /** Any message shows that its sender lives. */
  void onHeard(NodeId from) {
    outsiders.onHeard(from);
  }

  boolean has(NodeId peer) {
    return live.values().stream().anyMatch(route -> route.peer().equals(peer));
  }

  void onHandshake(NodeId from, Wire.Handshake message) {
    long channel = message.channel();
    Route known = live.get(new Route.Key(from.incarnation(), channel));
    if (message instanceof Wire.Connect
        && channel > 0
        && channels.inboxes().find(channel) == null) {
      node.courier().send(from, new Wire.InboxClosed(channel));
    } else if (message instanceof Wire.Evicted
        && channel > 0
        && known != null
        && routes.closeIfEmpty(known)) {
      // Without a connection, no word would come of the inbox's end.
      retire(known, OpenInbox.closed());
    } else if (message instanceof Wire.Connect || known != null) {
      tell(
          routes.to(from, channel),
          new Peer.FromPeer(message),
          why ->
              node.courier()
                  .send(from, new Wire.Refused(channel, message.epoch(), why.getMessage())));
    }
  }

  /** Tells a node's main peer, which is started if need be, or else says why that node has none. */
  void tell(NodeId peer, Peer.Command message, Consumer<TransportException> otherwise) {
    tell(routes.to(peer, Route.MAIN), message, otherwise);
  }

  private void tell(Route route, Peer.Command message, Consumer<TransportException> otherwise) {
    ActorRef<Peer.Command> actor = actorOf(route);
    if (actor == null) {
      otherwise.accept(requireNonNull(route.closedBecause()));
    } else {
      actor.tell(message);
    }
  }

  /** A retired peer stays until the tasks that had entered its route have reached it. */
  private @Nullable ActorRef<Peer.Command> actorOf(Route route) {
    if (route.actor() == null && !route.gate().isClosed()) {
      start(route);
    }
    return route.actor();
  }

  CompletableFuture<List<RdmaConnection>> connections() {
    List<CompletableFuture<List<RdmaConnection>>> parts = new ArrayList<>();
    for (Route route : where(it -> it.key().channel() == Route.MAIN)) {
      var part = new CompletableFuture<List<RdmaConnection>>();
      tell(route, new Peer.Describe(part), part::completeExceptionally);
      parts.add(part);
    }
    return Stages.all(parts)
        .thenApply(_ -> parts.stream().flatMap(it -> it.join().stream()).toList());
  }

  /** The stage completes when all connections with that address are gone. */
  CompletableFuture<Done> disconnect(Address address) {
    var why =
        new TransportException(Fault.UNREACHABLE, node.id() + " has disconnected from " + address);
    List<Route> leaving = where(it -> it.peer().address().equals(address));
    leaving.forEach(route -> retire(route, why));
    return Stages.all(leaving.stream().map(route -> whenStopped(route.key())).toList());
  }

  /** Frees all that belongs to a node, and fails its operations. */
  void retire(long incarnation, TransportException why) {
    where(it -> it.key().incarnation() == incarnation).forEach(route -> retire(route, why));
  }

  void onInboxClosed(NodeId owner, long number) {
    Route route = live.get(new Route.Key(owner.incarnation(), number));
    if (route != null) {
      retire(route, OpenInbox.closed());
    }
  }

  /** Ends the connections to one of this node's inboxes. The stage completes when they are gone. */
  CompletableFuture<Done> closeInbox(long number) {
    for (Route route : where(it -> it.key().channel() == number)) {
      // Only when its passive end is gone can a sender know of every send that was delivered.
      mailbox.whenDone(
          whenStopped(route.key()),
          () -> node.courier().send(route.peer(), new Wire.InboxClosed(number)));
      retire(route, OpenInbox.closed());
    }
    return Stages.all(
        running.keySet().stream()
            .filter(key -> key.channel() == number)
            .map(this::whenStopped)
            .toList());
  }

  private void retire(Route route, TransportException why) {
    if (live.remove(route.key(), route)) {
      routes.close(route, why);
      requireNonNull(route.actor()).tell(new Peer.Close(why));
    }
  }

  /** Retires all peers. The stage completes when every link and passive end is gone. */
  CompletableFuture<Done> close() {
    routes.refuseAll();
    where(_ -> true).forEach(route -> retire(route, node.shutDown()));
    routes.close(localRoute, node.shutDown());
    local.tell(new QueuePair.Close());
    return Stages.all(running.values());
  }

  void onStopped(Stopped message) {
    running.remove(message.key, message.stopped);
    message.stopped.complete(Done.done());
  }

  private List<Route> where(Predicate<Route> which) {
    return live.values().stream().filter(which).toList();
  }

  /** Gives the route an actor, or closes it. */
  private void start(Route route) {
    NodeId peer = route.peer();
    TransportException gone =
        routes.refusesAll() ? node.shutDown() : node.is(peer) ? null : departed.whyGone(peer);
    Channel channel = channels.of(route);
    if (gone != null || channel == null) {
      routes.close(route, gone != null ? gone : OpenInbox.closed());
      return;
    }
    outsiders.watch(peer);
    // An earlier node at this address has ended, and its successor says so at once when asked.
    where(it -> it.peer().address().equals(peer.address()) && !it.peer().equals(peer))
        .forEach(other -> node.courier().send(other.peer(), new Wire.Ping(0)));
    var ties =
        new Peer.Ties(
            channel, whenStopped(route.key()), why -> mailbox.execute(() -> retire(route, why)));
    var actor = context.spawn(Peer.create(node, ties), "peer-" + spawned++, Dispatchers.CONTROL);
    route.setActor(actor);
    live.put(route.key(), route);
    watch(actor, route.key());
  }

  private CompletableFuture<Done> whenStopped(Route.Key key) {
    return running.getOrDefault(key, Stages.done());
  }

  private void watch(ActorRef<?> actor, Route.Key key) {
    var stopped = new CompletableFuture<Done>();
    running.put(key, stopped);
    context.watchWith(actor, new Stopped(key, stopped));
  }
}
