package dev.remora.internal.manager;

import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaRequest;
import dev.remora.RdmaResult;
import dev.remora.internal.peer.ConnectRequests;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.poller.PathEvent;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.submit.Submissions;
import dev.remora.internal.submit.Tickets;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.WireSizes;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * The root of a node's actors, and its address for users and for other managers. It only routes.
 */
final class Manager extends Actor<RdmaManager.Command> {
  private final Submissions submissions;
  private final ActorRef<Tickets.Command> tickets;
  private final Peers peers;
  private final ConnectRequests connects;
  private final Envelopes envelopes;
  private final Departures departures;
  private final Shutdown shutdown;
  private final Lanes lanes;
  private final long forwardedBytes;

  Manager(
      ActorContext<RdmaManager.Command> context,
      Node node,
      Submissions submissions,
      ActorRef<Tickets.Command> tickets,
      Peers peers,
      ConnectRequests connects,
      Envelopes envelopes,
      Departures departures,
      Shutdown shutdown,
      Lanes lanes) {
    super(context, node.clock());
    this.submissions = submissions;
    this.tickets = tickets;
    this.peers = peers;
    this.connects = connects;
    this.envelopes = envelopes;
    this.departures = departures;
    this.shutdown = shutdown;
    this.lanes = lanes;
    forwardedBytes = node.settings().limits().forwardedBytes();
  }

  @Override
  protected void onMessage(RdmaManager.Command message) {
    // Ahead of the switch, whose type tests would cost a small put a tenth of its time.
    if (message instanceof RdmaRequest.Run(RdmaOp op, var replyTo)) {
      run(op, replyTo);
    } else {
      route(message);
    }
  }

  /** The system can stop without CoordinatedShutdown. All other actors have stopped by now. */
  @Override
  protected void onStop() {
    shutdown.releaseAfterStop();
  }

  private void run(RdmaOp op, ActorRef<RdmaResult> replyTo) {
    RdmaResult direct = submissions.tryDirect(op, false);
    if (direct != null) {
      replyTo.tell(direct);
      return;
    }
    submissions.run(
        op,
        result -> {
          boolean asItIs = result.parts().isEmpty() || replyTo.path().address().hasLocalScope();
          replyTo.tell(asItIs ? result : WireSizes.fit(result, forwardedBytes));
        });
  }

  private void route(RdmaManager.Command message) {
    switch (message) {
      case RdmaRequest.Submit submit -> tickets.tell(new Tickets.Submit(submit));
      case RdmaRequest.Poll poll -> tickets.tell(new Tickets.Poll(poll));
      case Envelope envelope -> envelopes.onEnvelope(envelope);
      case PathEvent event -> peers.onPathEvent(event);
      case Peers.Copy copy -> envelopes.onTwice(copy.from(), copy.message());
      case Peers.Command command -> peers.onCommand(command);
      case ConnectRequests.Connect request -> connects.onConnect(request);
      case Departures.Removed removed -> departures.onRemoved(removed);
      case Shutdown.Command command -> shutdown.onCommand(command);
      case Lanes.Install install -> lanes.onInstall(context, install);
      default ->
          throw new IllegalArgumentException("not made by RdmaManager: " + message.getClass());
    }
  }
}
