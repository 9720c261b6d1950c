package dev.remora.internal.manager;

import dev.remora.RdmaOp;
import dev.remora.internal.broadcast.Broadcasts;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.peer.ConnectRequests;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.submit.RemoteCalls;
import dev.remora.internal.submit.Router;
import dev.remora.internal.submit.Tickets;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.PacedMessenger;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.RemoteCall;
import dev.remora.internal.wire.RemotingMessenger;
import dev.remora.internal.wire.SeenNumbers;
import dev.remora.internal.wire.Wire;
import dev.remora.internal.wire.WireSizes;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * Passes each message of another manager to the part that it is for. It lives inside the manager.
 */
record Envelopes(
    Node node,
    RemotingMessenger remoting,
    PacedMessenger messenger,
    Messenger answers,
    SeenNumbers seen,
    Router router,
    Peers peers,
    ConnectRequests connects,
    MemoryRequests memory,
    Departures departures,
    ActorRef<RemoteCalls.Command> remoteCalls,
    ActorRef<Broadcasts.Command> broadcasts,
    ActorRef<Tickets.Command> tickets) {

  void onEnvelope(Envelope envelope) {
    if (!remoting.admit(envelope)) {
      return;
    }
    NodeId from = envelope.from();
    if (Protocol.agree(envelope.oldest(), envelope.newest()).isEmpty()) {
      onMismatch(envelope);
      return;
    }
    peers.onHeard(from);
    if (envelope.to() == node.id().incarnation() || envelope.body() instanceof Wire.Hello) {
      onMessage(from, envelope.body());
    } else if (envelope.body() instanceof Wire.Question) {
      messenger.send(from, new Wire.Gone(envelope.to()));
    }
  }

  void onTwice(NodeId from, Wire.Twice twice) {
    // The numbers of a node that has gone are forgotten.
    if (departures.departed().whyGone(from) == null && seen.isNew(from, twice.number())) {
      onMessage(from, twice.message());
    }
  }

  private void onMismatch(Envelope envelope) {
    NodeId from = envelope.from();
    TransportException why = Protocol.mismatch(from, envelope.oldest(), envelope.newest());
    departures.onIncompatible(from, why);
    connects.failAll(from.address(), why);
    if (!(envelope.body() instanceof Wire.Incompatible)) {
      messenger.send(from, new Wire.Incompatible());
    }
  }

  private void onMessage(NodeId from, Wire message) {
    switch (message) {
      case Wire.Handshake handshake -> peers.onHandshake(from, handshake);
      case Wire.Gone(long incarnation) -> departures.onGone(incarnation, Node.restarted(from));
      case Wire.Run(long id, RdmaOp op) ->
          run(from, id, op, node.settings().limits().forwardedBytes());
      case Wire.RunEach each -> run(from, each.id(), RemoteCall.EqualMoves.batchOf(each), 0);
      case Wire.Twice twice -> onTwice(from, twice);
      case Wire.Ping(long id) -> messenger.send(from, new Wire.Pong(id));
      case Wire.Pong pong -> messenger.onPong(from, pong);
      case Wire.Hello hello -> connects.onHello(from, hello);
      case Wire.Welcome welcome -> connects.onWelcome(from, welcome);
      case Wire.Release release -> memory.onRelease(from, release);
      case Wire.Borrow borrow -> memory.onBorrow(from, borrow);
      case Wire.FilePiece piece -> memory.onFilePiece(from, piece);
      case Wire.WithdrawFile withdrawal -> memory.onWithdrawFile(from, withdrawal);
      case Wire.Ran ran -> remoteCalls.tell(new RemoteCalls.Answered(ran));
      case Wire.Broadcast(var body) -> broadcasts.tell(new Broadcasts.Received(from, body));
      case Wire.Poll poll -> tickets.tell(new Tickets.Asked(from, poll));
      case Wire.Collected collected -> tickets.tell(new Tickets.Collected(from, collected));
      case Wire.Polled polled -> tickets.tell(new Tickets.Answered(polled));
      case Wire.Unknown _, Wire.Incompatible _ -> {}
    }
  }

  /** The answer leaves out its parts if it has more than {@code mostBytes} with them. */
  private void run(NodeId asker, long id, RdmaOp op, long mostBytes) {
    router.run(
        op,
        node.clock().nanoTime(),
        result -> answers.send(asker, new Wire.Ran(id, WireSizes.fit(result, mostBytes), null)));
  }
}
