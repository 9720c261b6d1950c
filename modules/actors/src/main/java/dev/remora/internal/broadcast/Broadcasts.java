package dev.remora.internal.broadcast;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaResult;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.RequestQueue;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** The actor that a node's {@link Relay} lives in. */
public final class Broadcasts extends Actor<Broadcasts.Command> {

  /** A message for this actor. */
  public sealed interface Command extends DeadLetterSuppression {}

  /** Work that owes a result, also if the actor stops first. */
  sealed interface Request {
    Consumer<RdmaResult> onResult();
  }

  record Broadcast(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult)
      implements Request {}

  record FetchInto(
      Publication of, CompletableFuture<RdmaBuffer> target, Consumer<RdmaResult> onResult)
      implements Request {}

  /** The queue has one more request. */
  record Requested() implements Command {}

  record Publish(RdmaBuffer source, CompletableFuture<RdmaPublication> reply)
      implements Command, Asking {}

  record Withdraw(Publication of, CompletableFuture<Done> reply) implements Command, Asking {}

  public record Received(NodeId from, BroadcastMessage message) implements Command {}

  public record Gone(long incarnation) implements Command {}

  /** Fails all that runs, and all that comes later. */
  public record Close() implements Command {}

  private final Node node;
  private final RequestQueue<Request> requests;
  private final Relay relay;

  /** What is owed. A fetch whose last block is being stored could not answer after a stop. */
  private final Set<Request> owed = Collections.newSetFromMap(new IdentityHashMap<>());

  private Broadcasts(
      ActorContext<Command> context, BroadcastServices services, RequestQueue<Request> requests) {
    super(context, services.memory().node().clock());
    this.requests = requests;
    node = services.memory().node();
    ActorRef<Command> self = context.getSelf();
    relay =
        new Relay(
            new ActorSite(
                services, mailbox, (from, message) -> self.tell(new Received(from, message))));
  }

  static Behavior<Command> create(BroadcastServices services, RequestQueue<Request> requests) {
    return Behaviors.setup(context -> new Broadcasts(context, services, requests));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Received(var from, var body) -> relay.onMessage(from, body);
      case Requested _ -> requests.takeOne(this::start);
      case Publish(var source, var reply) -> relay.publish(source, reply);
      case Withdraw(var of, var reply) -> Stages.answer(reply, () -> relay.withdraw(of));
      case Gone(long incarnation) -> relay.onGone(incarnation);
      case Close _ -> close();
    }
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    relay.failAll(failure);
  }

  @Override
  protected void onStop() {
    close();
    List.copyOf(owed).forEach(it -> answer(it, failureOf(it, true)));
  }

  private void close() {
    requests.close(it -> it.onResult().accept(failureOf(it, false)));
    relay.failAll(node.shutDown());
  }

  private void start(Request request) {
    owed.add(request);
    switch (request) {
      case Broadcast it -> relay.push(it.op, it.deadlineNanos, result -> answer(it, result));
      case FetchInto it -> {
        Fetch fetch = relay.fetch(it.of, result -> answer(it, result));
        mailbox.whenDone(it.target, fetch::setTarget, fetch::fail);
      }
    }
  }

  private void answer(Request request, RdmaResult result) {
    if (owed.remove(request)) {
      request.onResult().accept(result);
    }
  }

  private RdmaResult failureOf(Request request, boolean touched) {
    TransportException why = node.shutDown();
    return request instanceof Broadcast it
        ? Failures.of(it.op, why.fault(), touched, why.getMessage())
        : RdmaInternals.failed(0, why.fault(), touched, why.getMessage());
  }
}
