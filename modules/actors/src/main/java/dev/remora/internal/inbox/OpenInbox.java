package dev.remora.internal.inbox;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** One inbox, as the rest of its node sees it. Thread-safe. */
public final class OpenInbox {
  final InboxId id;
  final ActorRef<RdmaArrival> receiver;
  final Receives receives;
  final Waits waits;
  final Deliveries deliveries;

  /** Completes when nothing more can arrive, and no receive is held. */
  final CompletableFuture<Done> stopped = new CompletableFuture<>();

  /** Why the inbox is closing or has closed. Only the actor sets it. */
  volatile @Nullable TransportException ended;

  private final Node node;
  private final RdmaInbox handle;

  /** Takes over the region of the slots. */
  OpenInbox(
      Node node,
      InboxId id,
      Inboxes.Open request,
      RdmaRegion slots,
      ActorRef<Inboxes.Command> actor,
      Executor blocking) {
    this.node = node;
    this.id = id;
    handle = RdmaInternals.inbox(id);
    receiver = request.receiver();
    waits = new Waits(node.clock(), actor, node.settings().limits().backlog());
    receives =
        new Receives(
            node, request.slots(), slots, why -> actor.tell(new Inboxes.Failed(this, why)));
    deliveries =
        new Deliveries(
            receives,
            arrival -> {
              receiver.tell(arrival);
              waits.onArrival();
            },
            blocking);
  }

  /** The failure of all that comes after an ordinary close. */
  static TransportException closed() {
    return new TransportException(Fault.STALE_HANDLE, ReceiveQueue.CLOSED);
  }

  public CompletableFuture<Done> post(Handle buffer, PooledMemory pooledMemory) {
    return receives.post(buffer, pooledMemory);
  }

  /** Starts a wait, or throws why not. */
  public void await(RdmaOp op, long total, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (!waits.limiter.tryEnter()) {
      throw new TransportException(
          Fault.OVERLOADED,
          "remora.limits.backlog = %d operations are waiting for arrivals at the inbox"
              .formatted(node.settings().limits().backlog()));
    }
    waits.request(new Waits.Wait(op, total, deadlineNanos, onResult));
  }

  /** Completes when the inbox has closed, or fails with the error that closed it. */
  public CompletableFuture<Done> outcome() {
    return stopped.thenApply(
        done -> {
          TransportException why = requireNonNull(ended);
          if (why.fault() == Fault.TRANSPORT_ERROR) {
            throw why;
          }
          return done;
        });
  }

  Destination destinationFor(NodeId sender) {
    return new Destination(
        receives.queue, deliveries.from(new Arrival.Source(handle, sender.address(), receives)));
  }
}
