package dev.remora.internal.peer;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaConnection;
import dev.remora.RdmaManager;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.PathEvent;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * Starts, finds and retires a node's {@link Peer} actors. It lives inside the manager, their
 * parent.
 */
public final class Peers {
  /** A message that the manager passes to this. */
  public sealed interface Command extends RdmaManager.Command, DeadLetterSuppression {}

  /** See {@code Rdma.disconnect}. */
  public record Disconnect(Address address, CompletableFuture<Done> reply)
      implements Command, Asking {}

  /** See {@code Rdma.connections}. */
  public record ListConnections(CompletableFuture<List<RdmaConnection>> reply)
      implements Command, Asking {}

  /** A remote call or an answer has come over a control channel. The manager acts on it. */
  public record Copy(NodeId from, Wire.Twice message) implements Command {}

  /** A peer actor asks to be closed. */
  record Retire(PeerPaths paths, TransportException why) implements Command {}

  private record Stopped(PeerPaths paths) implements Command {}

  private record Running(ActorRef<Peer.Command> actor, CompletableFuture<Done> stopped) {}

  private final ActorContext<RdmaManager.Command> context;
  private final PeerServices services;
  private final Node node;
  private final Paths paths;
  private final DepartedNodes departed;
  private final NonMembers nonMembers;

  /** A retired peer stays until it has stopped. */
  private final Map<PeerPaths, Running> running = new HashMap<>();

  /** Each incarnation's newest actor, which stops after its predecessors. */
  private final Map<Long, Running> newest = new HashMap<>();

  private long spawned;

  public Peers(
      ActorContext<RdmaManager.Command> context,
      PeerServices services,
      Paths paths,
      DepartedNodes departed) {
    this.context = context;
    this.services = services;
    this.paths = paths;
    this.departed = departed;
    node = services.node();
    nonMembers =
        new NonMembers(
            node,
            services.messenger(),
            Mailbox.of(context, node.clock()),
            new ClusterView(context.getSystem()),
            this);
  }

  public void onCommand(Command command) {
    switch (command) {
      case Disconnect it -> Stages.answer(it.reply, () -> disconnect(it.address));
      case ListConnections it -> Stages.answer(it.reply, this::connections);
      case Copy it -> throw new IllegalArgumentException(it.toString());
      case Retire it -> retire(it.paths, it.why);
      case Stopped it -> {
        Running gone = requireNonNull(running.remove(it.paths));
        newest.remove(it.paths.node().incarnation(), gone);
        gone.stopped.complete(Done.done());
      }
    }
  }

  public void onPathEvent(PathEvent event) {
    tell(event.path().peer(), new Peer.FromPath(event), _ -> event.path().takeBack());
  }

  /** Any message shows that its sender lives. */
  public void onHeard(NodeId from) {
    nonMembers.onHeard(from);
  }

  public void onHandshake(NodeId from, Wire.Handshake message) {
    if (message instanceof Wire.Question || has(from)) {
      tell(
          from,
          new Peer.FromPeer(message),
          why ->
              services
                  .messenger()
                  .send(from, new Wire.Refused(message.path(), message.epoch(), why.getMessage())));
    }
  }

  /** Frees all that belongs to a node, and fails its operations. */
  public void retire(long incarnation, TransportException why) {
    paths.live().stream()
        .filter(it -> it.node().incarnation() == incarnation)
        .forEach(it -> retire(it, why));
  }

  /** Retires all peers. The stage completes when every link, channel and passive end is gone. */
  public CompletableFuture<Done> close() {
    paths.refuseAll();
    paths.live().forEach(it -> retire(it, node.shutDown()));
    return Stages.all(running.values().stream().map(Running::stopped).toList());
  }

  boolean has(NodeId peer) {
    PeerPaths known = paths.find(peer);
    return known != null && running.containsKey(known);
  }

  /**
   * Tells a node's peer actor, which is started if need be, or else says why that node has none.
   */
  void tell(NodeId peer, Peer.Command message, Consumer<TransportException> otherwise) {
    if (paths.refusesAll()) {
      otherwise.accept(node.shutDown());
    } else {
      tell(paths.to(peer), message, otherwise);
    }
  }

  private void tell(PeerPaths peer, Peer.Command message, Consumer<TransportException> otherwise) {
    Running known = running.get(peer);
    if (known != null) {
      known.actor.tell(message);
      return;
    }
    TransportException gone =
        peer.isClosed() || paths.refusesAll()
            ? node.shutDown()
            : node.is(peer.node()) ? null : departed.whyGone(peer.node());
    if (gone == null) {
      start(peer).tell(message);
    } else {
      paths.close(peer, gone);
      otherwise.accept(gone);
    }
  }

  private ActorRef<Peer.Command> start(PeerPaths peer) {
    NodeId id = peer.node();
    nonMembers.watch(id);
    // An earlier node at this address has ended, and its successor says so at once when asked.
    others()
        .map(PeerPaths::node)
        .filter(other -> other.address().equals(id.address()) && !other.equals(id))
        .forEach(other -> services.messenger().send(other, new Wire.Ping(0)));
    var actor =
        context.spawn(
            Peer.create(services, peer),
            node.is(id) ? "self-" + spawned++ : "peer-" + spawned++,
            Dispatchers.CONTROL);
    context.watchWith(actor, new Stopped(peer));
    var started = new Running(actor, new CompletableFuture<>());
    running.put(peer, started);
    Running predecessor = newest.put(id.incarnation(), started);
    var _ =
        (predecessor == null ? Stages.done() : predecessor.stopped)
            .thenRun(() -> actor.tell(new Peer.PredecessorStopped()));
    return actor;
  }

  private CompletableFuture<List<RdmaConnection>> connections() {
    List<CompletableFuture<List<RdmaConnection>>> parts = new ArrayList<>();
    for (PeerPaths peer : others().filter(running::containsKey).toList()) {
      var part = new CompletableFuture<List<RdmaConnection>>();
      tell(peer, new Peer.Describe(part), part::completeExceptionally);
      parts.add(part);
    }
    return Stages.all(parts)
        .thenApply(_ -> parts.stream().flatMap(it -> it.join().stream()).toList());
  }

  /** The stage completes when all connections with that address are gone. */
  private CompletableFuture<Done> disconnect(Address address) {
    var why =
        new TransportException(Fault.UNREACHABLE, node.id() + " has disconnected from " + address);
    others().filter(it -> it.node().address().equals(address)).forEach(it -> retire(it, why));
    return Stages.all(
        running.entrySet().stream()
            .filter(it -> it.getKey().isClosed() && it.getKey().node().address().equals(address))
            .map(it -> it.getValue().stopped)
            .toList());
  }

  private void retire(PeerPaths peer, TransportException why) {
    if (!peer.isClosed()) {
      paths.close(peer, why);
      Running known = running.get(peer);
      if (known != null) {
        known.actor.tell(new Peer.Close(why));
      }
    }
  }

  private Stream<PeerPaths> others() {
    return paths.live().stream().filter(it -> !node.is(it.node()));
  }
}
