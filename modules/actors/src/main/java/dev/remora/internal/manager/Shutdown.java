package dev.remora.internal.manager;

import dev.remora.RdmaManager;
import dev.remora.internal.broadcast.Broadcasts;
import dev.remora.internal.device.OpenedDevices;
import dev.remora.internal.inbox.Inboxes;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.memory.RegionTable;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.submit.RemoteCalls;
import dev.remora.internal.submit.Router;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** Takes a node through the phases of its shutdown. It lives inside the manager. */
final class Shutdown {
  /** A message that the manager passes to this. */
  sealed interface Command extends RdmaManager.Command {}

  /** Waits until no operation is under way, within {@code remora.drain-timeout}. */
  record AwaitOperations(CompletableFuture<Done> reply) implements Command {}

  /** See {@link #leases}. */
  record AwaitLeases(CompletableFuture<Done> reply) implements Command {}

  /** Fails what is under way, and frees all connections and then all memory. */
  record Close(CompletableFuture<Done> reply) implements Command {}

  /** What is left to free once the actors have stopped, in that order. */
  record Leftovers(
      Paths paths, OpenedDevices devices, Promises promises, RegionTable regionTable) {}

  private static final Duration CHECK_INTERVAL = Duration.ofMillis(10);

  /** Links close at once; only a frozen peer's passive end takes longer. */
  private static final Duration PEER_PATIENCE = Duration.ofSeconds(1);

  private final Node node;
  private final Mailbox mailbox;
  private final Router router;
  private final Peers peers;
  private final ActorRef<RemoteCalls.Command> remoteCalls;
  private final ActorRef<Broadcasts.Command> broadcasts;
  private final ActorRef<Inboxes.Command> inboxes;
  private final ActorRef<RegionCommand> regions;
  private final Leftovers leftovers;
  private @Nullable Long leasesDeadlineNanos;
  private Supplier<CompletableFuture<Done>> leaveLanes = Stages::done;

  Shutdown(
      Node node,
      Mailbox mailbox,
      Router router,
      Peers peers,
      ActorRef<RemoteCalls.Command> remoteCalls,
      ActorRef<Broadcasts.Command> broadcasts,
      ActorRef<Inboxes.Command> inboxes,
      ActorRef<RegionCommand> regions,
      Leftovers leftovers) {
    this.node = node;
    this.mailbox = mailbox;
    this.router = router;
    this.peers = peers;
    this.remoteCalls = remoteCalls;
    this.broadcasts = broadcasts;
    this.inboxes = inboxes;
    this.regions = regions;
    this.leftovers = leftovers;
  }

  void onCommand(Command command) {
    switch (command) {
      case AwaitOperations(var reply) ->
          await(() -> CompletableFuture.completedFuture(router.isIdle()), deadline(), reply);
      case AwaitLeases(var reply) -> Stages.answer(reply, this::leases);
      case Close(var reply) -> close(reply);
    }
  }

  /**
   * Completes when the offers and hand-overs have been released, and the lanes are empty. Entities
   * and singletons reply with those until the node has exited the cluster, so this is for after
   * that. All calls share one deadline.
   */
  CompletableFuture<Done> leases() {
    if (leasesDeadlineNanos == null) {
      leasesDeadlineNanos = deadline();
    }
    var ended = new CompletableFuture<Done>();
    await(
        () -> Stages.ask(regions, RegionCommand.HasLeases::new).thenApply(leased -> !leased),
        leasesDeadlineNanos,
        ended);
    return Stages.all(List.of(ended, leaveLanes.get()));
  }

  /** See {@link Lanes#install}. */
  void setLeaveLanes(Supplier<CompletableFuture<Done>> leave) {
    leaveLanes = leave;
  }

  /** Frees what the stopped actors have left. */
  void releaseAfterStop() {
    leftovers.paths.closeAfterStop();
    leftovers.devices.close();
    leftovers.promises.refuseAll(node.shutDown());
    leftovers.regionTable.releaseAfterStop();
  }

  private void close(CompletableFuture<Done> reply) {
    remoteCalls.tell(new RemoteCalls.Close());
    broadcasts.tell(new Broadcasts.Close());
    CompletableFuture<Done> peersClosed = peers.close();
    Cancellable timer =
        node.clock().schedule(PEER_PATIENCE, () -> peersClosed.complete(Done.done()));
    inboxes.tell(new Inboxes.CloseAll());
    mailbox.whenDone(
        peersClosed,
        () -> {
          timer.cancel();
          regions.tell(new RegionCommand.Close(reply));
        });
  }

  private void await(
      Supplier<CompletableFuture<Boolean>> condition,
      long deadlineNanos,
      CompletableFuture<Done> reply) {
    mailbox.whenDone(
        condition.get(),
        met -> {
          if (met || node.clock().nanoTime() - deadlineNanos >= 0) {
            reply.complete(Done.done());
          } else {
            mailbox.after(CHECK_INTERVAL, () -> await(condition, deadlineNanos, reply));
          }
        },
        reply::completeExceptionally);
  }

  private long deadline() {
    return node.clock().nanoTime() + node.settings().drainTimeout().toNanos();
  }
}
