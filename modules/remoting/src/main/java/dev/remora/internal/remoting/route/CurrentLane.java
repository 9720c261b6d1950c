package dev.remora.internal.remoting.route;

import dev.remora.Rdma;
import dev.remora.internal.manager.Lanes;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.ChannelPath;
import dev.remora.internal.remoting.lane.LaneWriter;
import dev.remora.internal.remoting.lane.Leftovers;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.jspecify.annotations.Nullable;

/** A route's one lane, from its request to its end. It lives inside a {@link RouteActor}. */
final class CurrentLane implements LaneWriter.Listener {
  /** The peer has answered the greeting. */
  record Ready(String transport) implements DeadLetterSuppression {}

  /** The poller has given up the lane, and the outbox. */
  record Ended(String why, Leftovers leftovers) implements DeadLetterSuppression {}

  final LaneWriter writer;

  /** For an actor that stops, and so will not get {@link Ended}. */
  final CompletableFuture<Leftovers> ended = new CompletableFuture<>();

  private final ActorRef actor;
  private final int connectTicks;
  private final int stallTicks;
  private int unattachedTicks;
  private int silentTicks;
  private long answers;

  /** Only the poller uses it. */
  private boolean onTcp;

  /**
   * Asks for a channel. Throws a {@link TransportException} if this node or the peer is being
   * closed.
   */
  CurrentLane(
      RouteServices services,
      Lanes lanes,
      Rdma rdma,
      Route route,
      Handshake.Opened opened,
      ActorRef actor) {
    this.actor = actor;
    // Each of three transports may take its time.
    connectTicks = Tick.in(lanes.node().settings().connectTimeout().multipliedBy(3));
    stallTicks = Tick.in(services.settings().stallTimeout());
    ChannelPath path = lanes.to(new NodeId(route.contact.address(), opened.uid()));
    writer =
        new LaneWriter(
            opened.session(),
            opened.maxBytes(),
            route.outbox,
            services.sending().get(),
            new OfferLender(
                rdma,
                path.peer(),
                services.settings().stallTimeout(),
                () -> services.settings().spread().orElse(onTcp)),
            this,
            path.waker());
    path.add(writer);
  }

  /** Counts a tick before the lane is ready. Returns why it must be given up, or null. */
  @Nullable String checkConnection() {
    if (!writer.isAttached()) {
      return ++unattachedTicks > connectTicks ? "no transport has connected in time" : null;
    }
    return ++silentTicks > stallTicks ? "the peer has not answered on the new lane" : null;
  }

  /** Counts a tick of an open lane. Returns whether it must be replaced. */
  boolean checkStall(boolean holdsMessages) {
    long seen = writer.answers();
    silentTicks = seen != answers || !holdsMessages ? 0 : silentTicks + 1;
    answers = seen;
    if (silentTicks > 0) {
      writer.ping();
    }
    return silentTicks >= stallTicks;
  }

  @Override
  public void onReady(String transport) {
    onTcp = transport.equals("tcp");
    actor.tell(new Ready(transport), actor);
  }

  @Override
  public void onEnded(String why, Leftovers leftovers) {
    ended.complete(leftovers);
    actor.tell(new Ended(why, leftovers), actor);
  }
}
