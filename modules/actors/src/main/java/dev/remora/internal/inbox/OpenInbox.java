package dev.remora.internal.inbox;

import static dev.remora.internal.value.Values.VALUES;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaArrival;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Loans;
import dev.remora.internal.peer.Acceptor;
import dev.remora.internal.peer.Confirmed;
import dev.remora.internal.peer.Confirmer;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Blocking;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.InboxLink;
import dev.remora.internal.transport.LocalSends;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.LocalLink;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.InboxId;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.value.Slots;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** One inbox, as the rest of its node sees it. Thread-safe. */
public final class OpenInbox {

  /**
   * What an inbox is made from. It takes over the region of its slots, and reports failures on any
   * thread.
   */
  public record Parts(
      InboxId id,
      Slots layout,
      RdmaRegion slots,
      ActorRef<RdmaArrival> receiver,
      BiConsumer<OpenInbox, TransportException> onFailure) {}

  final Receives receives;
  final Waits waits;
  final Deliveries deliveries;

  private final Node node;
  private final InboxId id;
  private final ActorRef<RdmaArrival> receiver;
  private final BiConsumer<OpenInbox, TransportException> onFailure;
  private final ActorRef<Inbox.Command> actor;
  private final CompletableFuture<Done> stopped = new CompletableFuture<>();
  private final AtomicReference<@Nullable TransportException> ended = new AtomicReference<>();

  private OpenInbox(Node node, Parts parts, ActorRef<Inbox.Command> actor, ActorSystem<?> system) {
    this.node = node;
    this.actor = actor;
    id = parts.id;
    receiver = parts.receiver;
    onFailure = parts.onFailure;
    waits =
        new Waits(
            Actor.mailboxOf(system, actor.unsafeUpcast()), node.settings().limits().backlog());
    receives =
        new Receives(
            node,
            parts.layout,
            parts.slots,
            why ->
                parts.onFailure.accept(this, new TransportException(Fault.TRANSPORT_ERROR, why)));
    deliveries = new Deliveries(receives, this::hand, Blocking.executorOf(system));
  }

  /** Starts the inbox's actor, as a child of {@code parent}. */
  public static OpenInbox spawn(ActorContext<?> parent, String name, Node node, Parts parts) {
    // The actor needs the inbox, and the inbox the actor's address.
    var ready = new CompletableFuture<OpenInbox>();
    var actor =
        parent.spawn(Inbox.create(ready, node.settings().inboxSpin()), name, Dispatchers.POLLING);
    return ready
        .completeAsync(() -> new OpenInbox(node, parts, actor, parent.getSystem()), Runnable::run)
        .join();
  }

  /** The failure of all that comes after an ordinary close. */
  public static TransportException closed() {
    return new TransportException(Fault.STALE_HANDLE, "the inbox has closed");
  }

  public InboxId id() {
    return id;
  }

  public ActorRef<RdmaArrival> receiver() {
    return receiver;
  }

  /** Why the inbox is closing or has closed, or null. */
  public @Nullable TransportException whyEnded() {
    return ended.get();
  }

  public CompletableFuture<Done> post(Handle buffer, Loans loans) {
    return receives.post(buffer, loans);
  }

  /** Starts a wait, or throws why not. */
  public void await(RdmaOp op, long total, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (!waits.gate.tryEnter()) {
      throw waits.gate.isClosed()
          ? closed()
          : new TransportException(
              Fault.OVERLOADED,
              "remora.limits.backlog = %d operations are waiting for arrivals at the inbox"
                  .formatted(node.settings().limits().backlog()));
    }
    actor.tell(new Inbox.Await(new Waits.Wait(op, total, deadlineNanos, onResult)));
  }

  public Acceptor acceptorFor(NodeId sender) {
    return (device, offer, confirmer) -> {
      var reply = new CompletableFuture<Acceptor.End>();
      actor.tell(
          new Inbox.Accept(device, offer, arrivalsFrom(sender, confirmer::onDelivered), reply));
      return reply.thenApply(end -> track(end, confirmer));
    };
  }

  /** The end counts as released when its messages have been delivered too. */
  private Acceptor.End track(Acceptor.End end, Confirmer confirmer) {
    receives.senders.add(confirmer);
    return new Acceptor.End(
        end.answer(),
        end.state(),
        () ->
            end.release()
                .get()
                .thenCompose(_ -> deliveries.whenIdle())
                .whenComplete((_, _) -> receives.senders.remove(confirmer)),
        end.broken());
  }

  /** A link for this node's own sends. */
  public Link localLink() {
    var confirmed = new Confirmed();
    confirmed.raiseTo(0);
    var delivered = new AtomicLong();
    Arrivals arrivals =
        arrivalsFrom(node.id(), () -> confirmed.raiseTo(delivered.incrementAndGet()));
    return confirmed.guard(
        new InboxLink(new LocalSends(receives.queue, arrivals), new LocalLink(node.grants())));
  }

  /**
   * Refuses new users. True for the first caller, who ends the connections and then calls {@link
   * #stop}.
   */
  public boolean end(TransportException why) {
    return ended.compareAndSet(null, why);
  }

  public void stop() {
    actor.tell(new Inbox.Close());
  }

  /** Completes when nothing more can arrive, and no receive is held. */
  public CompletableFuture<Done> whenStopped() {
    return stopped;
  }

  void fail(TransportException why) {
    onFailure.accept(this, why);
  }

  void onStopped() {
    end(node.shutDown());
    waits.close(requireNonNull(whyEnded()));
    receives.close();
    stopped.complete(Done.done());
  }

  private Arrivals arrivalsFrom(NodeId sender, Runnable confirm) {
    return deliveries.from(
        new Arrival.Source(VALUES.inbox(id), sender.address(), receives), confirm);
  }

  private void hand(RdmaArrival arrival) {
    receiver.tell(arrival);
    waits.onArrival();
  }
}
