package dev.remora.internal.inbox;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Slots;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens and closes a node's inboxes, and ends their waits. Messages go past it, from a poller to
 * their receiver.
 */
public final class Inboxes extends Actor<Inboxes.Command> {
  private static final Logger LOG = LoggerFactory.getLogger(Inboxes.class);

  /** A message for this actor. */
  public sealed interface Command extends DeadLetterSuppression {}

  /** See {@code Rdma.openInbox}. */
  public record Open(
      Slots slots, ActorRef<RdmaArrival> receiver, CompletableFuture<RdmaInbox> reply)
      implements Command, Asking {}

  /** See {@code Rdma.closeInbox}. */
  public record Close(InboxId id, CompletableFuture<Done> reply) implements Command, Asking {}

  /** Closes every inbox, and refuses new ones. */
  public record CloseAll() implements Command {}

  record WaitRequested(Waits waits) implements Command {}

  record TotalReached(Waits waits) implements Command {}

  record WaitDue(Waits waits, Waits.Place place) implements Command {}

  record Failed(OpenInbox inbox, String why) implements Command {}

  private record Allocated(Open request, RdmaRegion slots) implements Command {}

  private record ReceiverStopped(ActorRef<RdmaArrival> receiver) implements Command {}

  /** No sender holds a receive of the inbox any more, and its last message has been delivered. */
  private record Drained(OpenInbox inbox) implements Command {}

  private final Node node;
  private final OpenInboxes open;
  private final ActorRef<RegionCommand> regions;
  private final SecureRandom random = new SecureRandom();

  /** An inbox that has failed stays, to say why, until it is closed or its receiver stops. */
  private final Map<ActorRef<RdmaArrival>, Set<OpenInbox>> byReceiver = new HashMap<>();

  private boolean closed;

  private Inboxes(
      ActorContext<Command> context, Node node, OpenInboxes open, ActorRef<RegionCommand> regions) {
    super(context, node.clock());
    this.node = node;
    this.open = open;
    this.regions = regions;
  }

  public static Behavior<Command> create(
      Node node, OpenInboxes open, ActorRef<RegionCommand> regions) {
    return Behaviors.setup(context -> new Inboxes(context, node, open, regions));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case WaitRequested it -> it.waits.onRequested();
      case TotalReached it -> it.waits.settle();
      case WaitDue it -> it.waits.onTimer(it.place);
      case Open it -> allocate(it);
      case Allocated it -> start(it.request, it.slots);
      case Close it ->
          Stages.answer(it.reply, () -> open.known(it.id).map(this::close).orElseGet(Stages::done));
      case ReceiverStopped it -> {
        for (OpenInbox inbox : List.copyOf(byReceiver.getOrDefault(it.receiver, Set.of()))) {
          var _ = close(inbox);
        }
      }
      case Failed it -> {
        if (end(it.inbox, new TransportException(Fault.TRANSPORT_ERROR, it.why))) {
          LOG.error("{} has failed, and is closed: {}", it.inbox.id, it.why);
        }
      }
      case Drained it -> finish(it.inbox);
      case CloseAll _ -> closeAll();
    }
  }

  /** The system can stop without closing the inboxes, and frees their memory next. */
  @Override
  protected void onStop() {
    closeAll();
    for (OpenInbox inbox : open.byNumber.values()) {
      inbox.deliveries.whenIdle().join();
      finish(inbox);
    }
  }

  private void allocate(Open request) {
    if (request.receiver.path().address().hasGlobalScope()) {
      request.reply.completeExceptionally(
          new TransportException(
              Fault.INVALID, request.receiver + " is on another node; open the inbox there"));
      return;
    }
    long size = request.slots.count() * request.slots.strideBytes();
    var spec = RegionSpec.of(request.receiver, "openInbox");
    CompletableFuture<RdmaRegion> region =
        Stages.ask(regions, reply -> new RegionCommand.Allocate(size, spec, reply));
    ActorRef<Command> self = context.getSelf();
    var _ =
        region.whenComplete(
            (slots, thrown) -> {
              if (thrown == null) {
                self.tell(new Allocated(request, slots));
              } else {
                request.reply.completeExceptionally(thrown);
              }
            });
  }

  private void start(Open request, RdmaRegion slots) {
    if (closed) {
      request.reply.completeExceptionally(node.shutDown());
      return;
    }
    var id =
        new InboxId(node.id(), random.nextLong(1, Long.MAX_VALUE), request.slots.maxMessageBytes());
    Executor blocking = context.getSystem().dispatchers().lookup(Dispatchers.CONTROL);
    var inbox = new OpenInbox(node, id, request, slots, context.getSelf(), blocking);
    open.byNumber.put(id.number(), inbox);
    if (!byReceiver.containsKey(request.receiver)) {
      context.watchWith(request.receiver, new ReceiverStopped(request.receiver));
    }
    byReceiver.computeIfAbsent(request.receiver, _ -> new HashSet<>()).add(inbox);
    request.reply.complete(RdmaInternals.inbox(id));
  }

  private CompletableFuture<Done> close(OpenInbox inbox) {
    end(inbox, OpenInbox.closed());
    Set<OpenInbox> others = byReceiver.get(inbox.receiver);
    if (others != null && others.remove(inbox) && others.isEmpty()) {
      byReceiver.remove(inbox.receiver);
      context.unwatch(inbox.receiver);
    }
    return inbox.stopped.whenComplete((_, _) -> open.byNumber.remove(inbox.id.number()));
  }

  private void closeAll() {
    closed = true;
    open.byNumber.values().forEach(inbox -> end(inbox, node.shutDown()));
  }

  /** Refuses new messages. Returns false if the inbox had ended already. */
  private boolean end(OpenInbox inbox, TransportException why) {
    if (inbox.ended != null) {
      return false;
    }
    inbox.ended = why;
    ActorRef<Command> self = context.getSelf();
    var _ =
        inbox
            .receives
            .queue
            .close()
            .thenCompose(_ -> inbox.deliveries.whenIdle())
            .thenRun(() -> self.tell(new Drained(inbox)));
    return true;
  }

  private static void finish(OpenInbox inbox) {
    if (!inbox.stopped.isDone()) {
      inbox.waits.close(requireNonNull(inbox.ended));
      inbox.receives.leaveSlots();
      inbox.stopped.complete(Done.done());
    }
  }
}
