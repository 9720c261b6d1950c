package dev.remora.internal.node;

import static dev.remora.internal.value.Values.VALUES;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaManager;
import dev.remora.RdmaRegion;
import dev.remora.internal.inbox.OpenInbox;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.InboxId;
import dev.remora.internal.value.Lifetime;
import dev.remora.internal.value.Placing;
import dev.remora.internal.value.Slots;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and closes a node's inboxes. It lives inside the manager. */
final class Inboxes {
  private static final Logger LOG = LoggerFactory.getLogger(Inboxes.class);

  /** A message that the manager passes to this. */
  sealed interface Command extends RdmaManager.Command {}

  /** See {@code Rdma.openInbox}. */
  record Open(Slots slots, ActorRef<RdmaArrival> receiver, CompletableFuture<RdmaInbox> reply)
      implements Command, Asking {}

  /** See {@code Rdma.closeInbox}. */
  record Close(InboxId id, CompletableFuture<Done> reply) implements Command, Asking {}

  private record ReceiverStopped(ActorRef<RdmaArrival> receiver) implements Command {}

  private final ActorContext<RdmaManager.Command> context;
  private final Mailbox mailbox;
  private final Manager.Shared shared;
  private final OpenInboxes open;
  private final Peers peers;
  private final SecureRandom random = new SecureRandom();

  /** An inbox that has failed stays, to say why, until it is closed or its receiver stops. */
  private final Map<ActorRef<RdmaArrival>, Set<OpenInbox>> byReceiver = new HashMap<>();

  private long spawned;

  Inboxes(
      ActorContext<RdmaManager.Command> context,
      Mailbox mailbox,
      Manager.Shared shared,
      Peers peers) {
    this.context = context;
    this.mailbox = mailbox;
    this.shared = shared;
    this.open = shared.inboxes();
    this.peers = peers;
  }

  void onCommand(Command command) {
    switch (command) {
      case Open it -> Stages.answer(it.reply, () -> open(it));
      case Close it ->
          Stages.answer(it.reply, () -> open.known(it.id).map(this::close).orElseGet(Stages::done));
      case ReceiverStopped it ->
          List.copyOf(byReceiver.getOrDefault(it.receiver, Set.of()))
              .forEach(
                  inbox -> {
                    var _ = close(inbox);
                  });
    }
  }

  /** The stage fails if the inbox did. Any thread may call it. */
  static CompletableFuture<Done> outcomeOf(OpenInbox inbox) {
    return inbox
        .whenStopped()
        .thenApply(
            done -> {
              TransportException why = requireNonNull(inbox.whyEnded());
              if (why.fault() == Fault.TRANSPORT_ERROR) {
                throw why;
              }
              return done;
            });
  }

  void closeAll() {
    open.all().forEach(inbox -> end(inbox, shared.node().shutDown()));
  }

  private void onFailure(OpenInbox inbox, TransportException why) {
    mailbox.execute(
        () -> {
          if (end(inbox, why)) {
            LOG.error("{} has failed, and is closed: {}", inbox.id(), why.getMessage());
          }
        });
  }

  private CompletableFuture<RdmaInbox> open(Open request) {
    if (request.receiver.path().address().hasGlobalScope()) {
      throw new TransportException(
          Fault.INVALID, request.receiver + " is on another node; open the inbox there");
    }
    var region = new CompletableFuture<RdmaRegion>();
    long size = request.slots.count() * request.slots.strideBytes();
    context
        .getSelf()
        .tell(
            new RegionCommand.Allocate(
                size,
                false,
                new Placing(new Lifetime(request.receiver, null), null, "openInbox"),
                region));
    return region.thenApplyAsync(slots -> start(request, slots), mailbox);
  }

  private RdmaInbox start(Open request, RdmaRegion slots) {
    Node node = shared.node();
    if (shared.routes().refusesAll()) {
      throw node.shutDown();
    }
    var id =
        new InboxId(node.id(), random.nextLong(1, Long.MAX_VALUE), request.slots.maxMessageBytes());
    var parts = new OpenInbox.Parts(id, request.slots, slots, request.receiver, this::onFailure);
    OpenInbox inbox = OpenInbox.spawn(context, "inbox-" + spawned++, node, parts);
    open.add(inbox);
    if (!byReceiver.containsKey(request.receiver)) {
      context.watchWith(request.receiver, new ReceiverStopped(request.receiver));
    }
    byReceiver.computeIfAbsent(request.receiver, _ -> new HashSet<>()).add(inbox);
    return VALUES.inbox(id);
  }

  private CompletableFuture<Done> close(OpenInbox inbox) {
    end(inbox, OpenInbox.closed());
    Set<OpenInbox> others = byReceiver.get(inbox.receiver());
    if (others != null && others.remove(inbox) && others.isEmpty()) {
      byReceiver.remove(inbox.receiver());
      context.unwatch(inbox.receiver());
    }
    return inbox
        .whenStopped()
        .thenApply(
            done -> {
              open.remove(inbox);
              return done;
            });
  }

  private boolean end(OpenInbox inbox, TransportException why) {
    boolean first = inbox.end(why);
    if (first) {
      mailbox.whenDone(peers.closeInbox(inbox.id().number()), inbox::stop);
    }
    return first;
  }
}
