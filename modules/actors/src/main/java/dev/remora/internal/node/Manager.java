package dev.remora.internal.node;

import dev.remora.RdmaConnection;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.Found;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.Holdings;
import dev.remora.internal.memory.Loans;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.memory.Regions;
import dev.remora.internal.op.Errand;
import dev.remora.internal.op.Router;
import dev.remora.internal.op.Runner;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Routes;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.value.Request;
import dev.remora.internal.value.Weights;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.PacedCourier;
import dev.remora.internal.wire.RemotingCourier;
import dev.remora.internal.wire.Wire;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The root of a node's actors, and its address for users and for other managers. It only routes.
 */
final class Manager extends Actor<RdmaManager.Command> {
  /** See {@link Drain#awaitOperations}. */
  record AwaitOperations(CompletableFuture<Done> reply) implements RdmaManager.Command {}

  /** See {@link Drain#leases}. */
  record AwaitLeases(CompletableFuture<Done> reply) implements RdmaManager.Command {}

  /** Fails what is under way, and frees all connections and then all memory. */
  record Close(CompletableFuture<Done> reply) implements RdmaManager.Command {}

  /** See {@code Rdma.connect}. */
  record Connect(
      Address address, @Nullable ByteString userData, CompletableFuture<RdmaConnection> reply)
      implements RdmaManager.Command, Asking {}

  /** See {@code Rdma.disconnect}. */
  record Disconnect(Address address, CompletableFuture<Done> reply)
      implements RdmaManager.Command, Asking {}

  /** See {@code Rdma.connections}. */
  record ListConnections(CompletableFuture<List<RdmaConnection>> reply)
      implements RdmaManager.Command, Asking {}

  /**
   * What the manager shares with the extension, whose calls go past its mailbox.
   *
   * @param regions known once the manager has started
   * @param submissions the way to the router for the operations that are submitted on this node
   */
  record Shared(
      Node node,
      RemotingCourier remoting,
      PacedCourier pacing,
      Routes routes,
      Router router,
      Runner submissions,
      OpenInboxes inboxes,
      Gate forwarded,
      Promises promises,
      Holdings holdings,
      Loans loans,
      CompletableFuture<ActorRef<RegionCommand>> regions) {}

  /** Links close at once; only a frozen peer's passive end takes longer. */
  private static final long PEER_CLOSE_SECONDS = 1;

  private final Node node;
  private final Shared shared;
  private final Departed departed;
  private final ClusterView cluster;
  private final Drain drain;
  private final Peers peers;
  private final Introductions introductions;
  private final Inboxes inboxes;
  private final MemoryRequests memoryRequests;
  private final ActorRef<RegionCommand> regions;
  private final ActorRef<Tickets.Command> tickets;
  private final ActorRef<Forwards.Command> forwards;

  private Manager(ActorContext<RdmaManager.Command> context, Shared shared, Found found) {
    super(context);
    this.shared = shared;
    node = shared.node;
    departed = new Departed(node);
    Devices devices = Devices.spawn(context, found);
    peers =
        new Peers(
            context, mailbox, new Channels(node, devices, shared.inboxes), shared.routes, departed);
    inboxes = new Inboxes(context, mailbox, shared, peers);
    introductions = new Introductions(node, mailbox, peers);
    regions =
        context.spawn(
            Regions.create(node, devices, shared.promises, shared.holdings),
            "regions",
            Dispatchers.CONTROL);
    shared.regions.complete(regions);
    cluster = new ClusterView(context.getSystem());
    drain = new Drain(shared, mailbox, regions);
    memoryRequests = new MemoryRequests(node, mailbox, regions, shared.loans);
    tickets =
        context.spawn(
            Tickets.create(node, shared.submissions, departed), "tickets", Dispatchers.POLLING);
    forwards =
        context.spawn(
            Forwards.create(node, shared.forwarded, departed), "forwards", Dispatchers.CONTROL);
    Membership.subscribe(context);
  }

  static Behavior<RdmaManager.Command> create(CompletableFuture<Shared> shared, Found found) {
    return Behaviors.setup(context -> new Manager(context, shared.join(), found));
  }

  @Override
  protected void onMessage(RdmaManager.Command message) {
    switch (message) {
      case Request.Run(RdmaOp op, var replyTo) ->
          shared.submissions.run(op, result -> reply(replyTo, result));
      case Request.Submit submit -> tickets.tell(new Tickets.Submit(submit));
      case Request.Poll poll -> tickets.tell(new Tickets.Poll(poll));
      case Route.Wanted(Route route) -> peers.onWanted(route);
      case Inboxes.Command command -> inboxes.onCommand(command);
      case RegionCommand command -> regions.tell(command);
      case Forwards.Command command -> forwards.tell(command);
      case Envelope envelope -> onEnvelope(envelope);
      case Connect it ->
          Stages.answer(it.reply, () -> introductions.connect(it.address, it.userData));
      case Disconnect it -> Stages.answer(it.reply, () -> peers.disconnect(it.address));
      case ListConnections it -> Stages.answer(it.reply, peers::connections);
      case Peers.Stopped stopped -> peers.onStopped(stopped);
      case Membership.Removed removed -> onRemoved(removed);
      case AwaitOperations(var reply) -> drain.awaitOperations(reply);
      case AwaitLeases(var reply) -> Stages.answer(reply, drain::leases);
      case Close(var reply) -> close(reply);
      default ->
          throw new IllegalArgumentException("not made by RdmaManager: " + message.getClass());
    }
  }

  /** The system can stop without CoordinatedShutdown. All other actors have stopped by now. */
  @Override
  protected void onStop() {
    shared.routes.refuseAll();
    shared.promises.refuseAll(node.shutDown());
    shared.holdings.releaseAlone();
  }

  private void onEnvelope(Envelope envelope) {
    if (!shared.remoting.admit(envelope)) {
      return;
    }
    NodeId from = envelope.from();
    peers.onHeard(from);
    if (envelope.to() != node.id().incarnation() && !(envelope.body() instanceof Wire.Hello)) {
      if (envelope.body() instanceof Wire.Question) {
        node.courier().send(from, new Wire.Gone(envelope.to()));
      }
      return;
    }
    switch (envelope.body()) {
      case Wire.Handshake handshake -> peers.onHandshake(from, handshake);
      case Wire.Gone(long incarnation) -> onGone(incarnation, Node.restarted(from));
      case Wire.Run(long id, RdmaOp op) ->
          shared.router.run(
              op, result -> node.courier().send(from, new Wire.Ran(id, fitRemoting(result), null)));
      case Wire.RunEach each ->
          shared.router.run(
              Errand.EqualMoves.batchOf(each),
              result ->
                  node.courier().send(from, new Wire.Ran(each.id(), Weights.fit(result, 0), null)));
      case Wire.InboxClosed(long number) -> peers.onInboxClosed(from, number);
      case Wire.Ping(long id) -> node.courier().send(from, new Wire.Pong(id));
      case Wire.Pong pong -> shared.pacing.onPong(from, pong);
      case Wire.Hello hello -> introductions.onHello(from, hello);
      case Wire.Welcome welcome -> introductions.onWelcome(from, welcome);
      case Wire.Release release -> memoryRequests.onRelease(from, release);
      case Wire.Borrow borrow -> memoryRequests.onBorrow(from, borrow);
      case Wire.Ran ran -> forwards.tell(new Forwards.Answered(ran));
      case Wire.Poll poll -> tickets.tell(new Tickets.Asked(from, poll));
      case Wire.Collected collected -> tickets.tell(new Tickets.Collected(from, collected));
      case Wire.Polled polled -> tickets.tell(new Tickets.Answered(polled));
    }
  }

  private void reply(ActorRef<RdmaResult> replyTo, RdmaResult result) {
    boolean asItIs = result.parts().isEmpty() || replyTo.path().address().hasLocalScope();
    replyTo.tell(asItIs ? result : fitRemoting(result));
  }

  private RdmaResult fitRemoting(RdmaResult result) {
    return Weights.fit(result, node.settings().limits().forwardedBytes());
  }

  private void onRemoved(Membership.Removed removed) {
    long incarnation = removed.node().incarnation();
    var left =
        new TransportException(
            Fault.STALE_HANDLE, removed.node() + " has left the cluster, and its handles with it");
    if (cluster.hasEnded() || node.is(removed.node())) {
      // A node that has left or was downed sees all the others as removed.
      mailbox.whenDone(drain.leases(), () -> onGone(incarnation, node.shutDown()));
    } else if (removed.gracefully()) {
      // It still serves its last offers and hand-overs.
      mailbox.after(node.settings().drainTimeout(), () -> onGone(incarnation, left));
    } else {
      onGone(incarnation, left);
    }
  }

  private void onGone(long incarnation, TransportException why) {
    departed.add(incarnation, why);
    shared.pacing.forget(incarnation);
    peers.retire(incarnation, why);
    forwards.tell(new Forwards.Abandon(incarnation, why));
    tickets.tell(new Tickets.Gone(incarnation));
  }

  private void close(CompletableFuture<Done> reply) {
    shared.forwarded.close();
    forwards.tell(new Forwards.Close());
    var peersClosed =
        peers.close().completeOnTimeout(Done.done(), PEER_CLOSE_SECONDS, TimeUnit.SECONDS);
    inboxes.closeAll();
    mailbox.whenDone(peersClosed, () -> regions.tell(new RegionCommand.Close(reply)));
  }
}
