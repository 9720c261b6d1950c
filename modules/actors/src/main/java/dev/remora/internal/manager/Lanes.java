package dev.remora.internal.manager;

import dev.remora.Rdma;
import dev.remora.RdmaManager;
import dev.remora.internal.metrics.Meters;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.ChannelPath;
import dev.remora.internal.poller.LaneReceivers;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * What the remoting module gets from a node: a channel to each peer, over the best transport, and
 * pollers for those channels. Thread-safe.
 */
public final class Lanes {
  record Install(
      Props dispatcher,
      LaneReceivers receivers,
      Supplier<CompletableFuture<Done>> leave,
      CompletableFuture<Lanes> reply)
      implements RdmaManager.Command, Asking {}

  private final Node node;
  private final Paths paths;
  private final Meters meters;
  private final Shutdown shutdown;

  Lanes(Node node, Paths paths, Meters meters, Shutdown shutdown) {
    this.node = node;
    this.paths = paths;
    this.meters = meters;
    this.shutdown = shutdown;
  }

  /**
   * Lets the node open and accept lanes. To be called once.
   *
   * @param dispatcher runs the lanes' pollers
   * @param leave is called, perhaps several times, when the node has left its cluster or shuts
   *     down. The lanes stay open until its stage completes, which must be in bounded time.
   */
  public static CompletableFuture<Lanes> install(
      ActorSystem<?> system,
      Props dispatcher,
      LaneReceivers receivers,
      Supplier<CompletableFuture<Done>> leave) {
    return Stages.ask(
        Rdma.get(system).manager(), reply -> new Install(dispatcher, receivers, leave, reply));
  }

  public Node node() {
    return node;
  }

  public Meters meters() {
    return meters;
  }

  /** Throws a {@link TransportException} if this node or that peer is being closed. */
  public ChannelPath to(NodeId peer) {
    return paths.to(peer).channelPath(PathId.LANE);
  }

  /** Runs inside the manager. */
  void onInstall(ActorContext<?> manager, Install install) {
    paths.enableLanes(manager, install.dispatcher, install.receivers);
    shutdown.setLeaveLanes(install.leave);
    install.reply.complete(this);
  }
}
