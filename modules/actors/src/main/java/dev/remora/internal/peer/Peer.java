package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Stands for one channel to one incarnation of another node: does the handshakes with it, both
 * ways, and is the parent of the {@link QueuePair} that leads to it. Each way has a connection of
 * its own, so two nodes that connect at once do not collide.
 */
public final class Peer extends Actor<Peer.Command> {
  /** A message for this actor. */
  public sealed interface Command
      permits FromPeer, UserData, Connect, Describe, Close, QueuePairStopped {}

  /** A handshake message from that node. */
  public record FromPeer(Wire.Handshake message) implements Command {}

  /** What that node's user gave to {@code connect}. */
  public record UserData(ByteString data) implements Command {}

  /** Makes the outbound connection now, unless it is there. */
  public record Connect(CompletableFuture<RdmaConnection> reply) implements Command, Asking {}

  /** Asks for the connections that are up. */
  public record Describe(CompletableFuture<List<RdmaConnection>> reply)
      implements Command, Asking {}

  /** Frees everything and stops. The route must be closed. */
  public record Close(TransportException why) implements Command {}

  private record QueuePairStopped() implements Command {}

  /**
   * A peer's ties to its manager.
   *
   * @param predecessor completes when the last actor for the same node has freed its connections
   * @param retire asks the manager to close this one
   */
  public record Ties(
      Channel channel, CompletableFuture<Done> predecessor, Consumer<TransportException> retire) {}

  private final Consumer<TransportException> retire;
  private final Channel channel;
  private final Announcer announcer;
  private final Outbound outbound;
  private final Inbound inbound;
  private final ActorRef<QueuePair.Command> queuePair;
  private final List<CompletableFuture<RdmaConnection>> connecting = new ArrayList<>();

  private Peer(ActorContext<Command> context, Node node, Ties ties) {
    super(context);
    channel = ties.channel;
    var links = new Links();
    retire = ties.retire;
    announcer =
        new Announcer(
            channel.number() == Route.MAIN ? node.events() : _ -> {},
            node.connections(),
            channel.peer());
    inbound = new Inbound(node, channel, mailbox, announcer, ties.predecessor);
    outbound = new Outbound(node, channel, mailbox, links);
    queuePair =
        context.spawn(
            QueuePair.create(node.settings(), channel.route(), links),
            "queue-pair",
            channel.number() == Route.OWN_GPUS ? Dispatchers.CONTROL : Dispatchers.POLLING);
    context.watchWith(queuePair, new QueuePairStopped());
  }

  public static Behavior<Command> create(Node node, Ties ties) {
    return Behaviors.setup(context -> new Peer(context, node, ties));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case FromPeer(Wire.Connect connect) -> inbound.onConnect(connect);
      case FromPeer(Wire.Hangup hangup) -> inbound.onHangup(hangup);
      case FromPeer(Wire.Accepted accepted) -> outbound.onAccepted(accepted);
      case FromPeer(Wire.Refused refused) -> outbound.onRefused(refused);
      case FromPeer(Wire.Evicted evicted) -> outbound.onEvicted(evicted);
      case FromPeer(Wire.Delivered delivered) -> outbound.onDelivered(delivered);
      case FromPeer(Wire.DeliveredAck ack) -> inbound.onAck(ack);
      case UserData(ByteString data) -> announcer.onUserData(data);
      case Connect(var reply) -> onConnect(reply);
      case Describe(var reply) -> Stages.answer(reply, this::describe);
      case Close(var why) -> onClose(why);
      case QueuePairStopped _ ->
          mailbox.whenDone(
              Stages.all(List.of(outbound.close(), inbound.whenClosed()))
                  .thenCompose(_ -> channel.route().readBack.release()),
              this::stop);
    }
  }

  /** A fresh peer takes over with the next operation. */
  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    retire.accept(failure);
  }

  private void getLink() {
    Supplier<Link> shortcut = channel.shortcut();
    if (shortcut == null) {
      outbound.connect();
    } else if (!channel.route().gate().isClosed()) {
      queuePair.tell(new QueuePair.Attach(shortcut.get()));
    }
  }

  private void onConnect(CompletableFuture<RdmaConnection> reply) {
    connecting.add(reply);
    queuePair.tell(new QueuePair.Open());
  }

  private CompletableFuture<List<RdmaConnection>> describe() {
    var outState = new CompletableFuture<Optional<String>>();
    queuePair.tell(new QueuePair.AskState(outState));
    var out = announcer.describe(true);
    var in = announcer.describe(false);
    return outState.thenCombine(
        inbound.state(),
        (outNow, inNow) ->
            Stream.of(out.flatMap(outNow::map), in.flatMap(inNow::map))
                .flatMap(Optional::stream)
                .toList());
  }

  private void onClose(TransportException why) {
    // From here on no link is handed over, so none can reach a queue pair that has stopped.
    var _ = outbound.close();
    inbound.close(why.getMessage());
    queuePair.tell(new QueuePair.Close());
    failConnecting(why);
  }

  private void answerConnecting() {
    announcer
        .ready(true)
        .ifPresent(
            connection -> {
              connecting.forEach(reply -> reply.complete(connection));
              connecting.clear();
            });
  }

  private void failConnecting(TransportException why) {
    connecting.forEach(reply -> reply.completeExceptionally(why));
    connecting.clear();
  }

  /** Passes links, and the want of them, between the handshake and the queue pair. */
  private final class Links implements Outbound.Listener, QueuePair.LinkSource {
    @Override
    public void requestLink() {
      mailbox.execute(() -> getLink());
    }

    @Override
    public void linkLost(String why, boolean unfit) {
      mailbox.execute(
          () -> {
            if (channel.shortcut() == null) {
              outbound.onLinkLost(why, unfit);
            }
            announcer.onDown(true, why);
          });
    }

    @Override
    public void onLink(Link link) {
      String transport = link.transport();
      queuePair.tell(new QueuePair.Attach(link));
      announcer.onUp(true, transport);
      answerConnecting();
    }

    @Override
    public void linkWorks() {
      mailbox.execute(() -> answerConnecting());
    }

    @Override
    public void onEvicted() {
      queuePair.tell(new QueuePair.Drop("the peer has closed the connection"));
    }

    @Override
    public void onNoLink(TransportException why, boolean silent) {
      failConnecting(why);
      // Handles may name any number of nodes that never were members, and so are never removed.
      if (silent && inbound.isIdle()) {
        retire.accept(why);
      } else {
        queuePair.tell(new QueuePair.ConnectFailed(why));
      }
    }
  }
}
