package dev.remora.internal.peer;

import dev.remora.internal.device.Devices;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Link;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.wire.Wire;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for one incarnation of another node: does the handshakes with it, both ways, and is the
 * parent of the {@link QueuePair} that leads to it. Each way has a connection of its own, so two
 * nodes that connect at once do not collide.
 */
public final class Peer extends Actor<Peer.Command> {
  private static final Logger LOG = LoggerFactory.getLogger(Peer.class);

  /** A message for this actor. */
  public sealed interface Command permits Task, FromPeer, Close, QueuePairStopped {}

  /** A handshake message from that node. */
  public record FromPeer(Wire.Handshake message) implements Command {}

  /** Frees everything and stops. The route must be closed. */
  public record Close() implements Command {}

  private record QueuePairStopped() implements Command {}

  private final ActorRef<QueuePair.Command> queuePair;
  private final Outbound outbound;
  private final Inbound inbound;

  private Peer(
      ActorContext<Command> context,
      Node node,
      Devices devices,
      Route route,
      Consumer<TransportException> retire) {
    super(context);
    inbound = new Inbound(node, devices, route.peer(), mailbox);
    outbound = new Outbound(node, devices, route.peer(), mailbox, new Dialled(retire));
    var links =
        new QueuePair.LinkSource() {
          @Override
          public void requestLink() {
            mailbox.execute(outbound::connect);
          }

          @Override
          public void linkLost(String why, boolean unfit) {
            LOG.debug("{} lost its link to {}: {}", node.id(), route.peer(), why);
            mailbox.execute(() -> outbound.onLinkLost(why, unfit));
          }
        };
    queuePair =
        context.spawn(
            QueuePair.create(node.settings(), route, links), "queue-pair", Dispatchers.POLLING);
    context.watchWith(queuePair, new QueuePairStopped());
  }

  /** {@code retire} asks the manager to close this peer, which has nothing to remember. */
  public static Behavior<Command> create(
      Node node, Devices devices, Route route, Consumer<TransportException> retire) {
    return Behaviors.setup(context -> new Peer(context, node, devices, route, retire));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Task task -> queuePair.tell(task);
      case FromPeer(Wire.Connect connect) -> inbound.onConnect(connect);
      case FromPeer(Wire.Hangup hangup) -> inbound.onHangup(hangup);
      case FromPeer(Wire.Accepted accepted) -> outbound.onAccepted(accepted);
      case FromPeer(Wire.Refused refused) -> outbound.onRefused(refused);
      case Close _ -> {
        // From here on no link is handed over, so none can reach a queue pair that has stopped.
        var _ = outbound.close();
        queuePair.tell(new QueuePair.Close());
      }
      case QueuePairStopped _ ->
          mailbox.whenDone(Stages.all(List.of(outbound.close(), inbound.close())), this::stop);
    }
  }

  private final class Dialled implements Outbound.Listener {
    private final Consumer<TransportException> retire;

    Dialled(Consumer<TransportException> retire) {
      this.retire = retire;
    }

    @Override
    public void onLink(Link link) {
      queuePair.tell(new QueuePair.Attach(link));
    }

    @Override
    public void onNoLink(TransportException why, boolean silent) {
      // Handles may name any number of nodes that never were members, and so are never removed.
      if (silent && inbound.isIdle()) {
        retire.accept(why);
      } else {
        queuePair.tell(new QueuePair.ConnectFailed(why));
      }
    }
  }
}
