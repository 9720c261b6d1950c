package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaPolled;
import dev.remora.RdmaRequest;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.internal.config.Settings;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Ticket;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Serves {@code submit} and {@code poll}, and takes polls to the nodes that issued the tickets. */
public final class Tickets extends Actor<Tickets.Command> {
  /** The most tickets that, with their results, fit one frame of remoting. */
  private static final int TICKETS_PER_MESSAGE = 100;

  /** A message for this actor. */
  public sealed interface Command extends DeadLetterSuppression {}

  public record Submit(RdmaRequest.Submit request) implements Command {}

  public record Poll(RdmaRequest.Poll request) implements Command {}

  public record Asked(NodeId from, Wire.Poll poll) implements Command {}

  public record Answered(Wire.Polled polled) implements Command {}

  public record Collected(NodeId from, Wire.Collected collected) implements Command {}

  public record Gone(long incarnation) implements Command {}

  private record Ended(Ticket ticket, RdmaResult result) implements Command {}

  private record ExpiryDue() implements Command {}

  private record Unanswered(long question) implements Command {}

  private record AbandonedExpired(NodeId issuer, long question) implements Command {}

  /** A poll that waits for other nodes. It asks for one part at a time, so it floods nobody. */
  private record Round(
      Deque<List<RdmaTicket>> parts, PollAnswer answer, ActorRef<RdmaPolled> replyTo) {}

  private record Question(Round round, Cancellable timer, List<Long> abandoned) {}

  private final Node node;
  private final Messenger messenger;
  private final Runner submissions;
  private final DepartedNodes departed;
  private final TicketTable table;
  private final Map<Long, Question> questions = new HashMap<>();

  /** The questions that timed out, until their issuer has been told or their results expire. */
  private final Map<NodeId, Set<Long>> abandoned = new HashMap<>();

  private long lastQuestion;
  private boolean expiring;

  private Tickets(
      ActorContext<Command> context,
      Node node,
      Messenger messenger,
      Runner submissions,
      DepartedNodes departed) {
    super(context, node.clock());
    this.messenger = messenger;
    this.node = node;
    this.submissions = submissions;
    this.departed = departed;
    Settings settings = node.settings();
    this.table = new TicketTable(node.id(), settings.limits().tickets(), settings.ticketExpiry());
  }

  public static Behavior<Command> create(
      Node node, Messenger messenger, Runner submissions, DepartedNodes departed) {
    return Behaviors.setup(context -> new Tickets(context, node, messenger, submissions, departed));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Submit(RdmaRequest.Submit request) -> onSubmit(request);
      case Poll(RdmaRequest.Poll request) -> onPoll(request);
      case Asked(NodeId from, Wire.Poll poll) -> onAsked(from, poll);
      case Collected(NodeId from, Wire.Collected(long id)) ->
          table.onCollected(new TicketTable.RemotePoll(from.incarnation(), id));
      case Ended(Ticket ticket, RdmaResult result) -> onResult(ticket, result);
      case ExpiryDue _ -> expire();
      case Unanswered(long id) -> onAnswer(id, null);
      case AbandonedExpired(NodeId issuer, long id) -> forgetAbandoned(issuer, List.of(id));
      case Gone(long incarnation) -> table.onGone(incarnation);
      case Answered(Wire.Polled polled) -> onAnswer(polled.id(), polled.polled());
    }
  }

  private void onAsked(NodeId from, Wire.Poll poll) {
    for (long id : poll.abandoned()) {
      table.onAbandoned(new TicketTable.RemotePoll(from.incarnation(), id));
    }
    PollAnswer answer = new PollAnswer(messageBytes());
    table.poll(poll.tickets(), answer, new TicketTable.RemotePoll(from.incarnation(), poll.id()));
    messenger.send(from, new Wire.Polled(poll.id(), answer.build()));
  }

  private void onSubmit(RdmaRequest.Submit request) {
    Ticket ticket = table.issue(request.op().tag());
    if (!TicketTable.isRefused(ticket)) {
      ActorRef<Command> self = context.getSelf();
      submissions.run(
          request.op(), clock.nanoTime(), result -> self.tell(new Ended(ticket, result)));
    }
    request.replyTo().tell(RdmaInternals.ticket(ticket));
  }

  private void onResult(Ticket ticket, RdmaResult result) {
    table.record(ticket, result, clock.nanoTime());
    if (!expiring) {
      expire();
    }
  }

  private void expire() {
    Optional<Duration> next = table.expire(clock.nanoTime());
    expiring = next.isPresent();
    next.ifPresent(delay -> tellAfter(delay, new ExpiryDue()));
  }

  private void onPoll(RdmaRequest.Poll request) {
    boolean overRemoting = request.replyTo().path().address().hasGlobalScope();
    var answer = new PollAnswer(overRemoting ? messageBytes() : Long.MAX_VALUE);
    Round round = new Round(new ArrayDeque<>(), answer, request.replyTo());
    request.tickets().stream()
        .distinct()
        .collect(Collectors.groupingBy(Tickets::issuerOf))
        .forEach(
            (issuer, tickets) -> {
              if (node.is(issuer)) {
                table.poll(tickets, round.answer, null);
              } else {
                tickets.stream()
                    .gather(Gatherers.windowFixed(TICKETS_PER_MESSAGE))
                    .forEach(round.parts::add);
              }
            });
    askNext(round);
  }

  private void askNext(Round round) {
    while (!round.parts.isEmpty()) {
      NodeId issuer = issuerOf(round.parts.element().getFirst());
      if (round.answer.isFull()) {
        round.answer.pending.addAll(round.parts.remove());
      } else if (departed.whyGone(issuer) != null) {
        round.answer.unknown.addAll(round.parts.remove());
      } else {
        long id = ++lastQuestion;
        Cancellable timer = tellAfter(node.settings().connectTimeout(), new Unanswered(id));
        List<Long> untold =
            abandoned.getOrDefault(issuer, Set.of()).stream().limit(TICKETS_PER_MESSAGE).toList();
        questions.put(id, new Question(round, timer, untold));
        messenger.send(issuer, new Wire.Poll(id, round.parts.element(), untold));
        return;
      }
    }
    round.replyTo.tell(round.answer.build());
  }

  /** {@code polled} is null if the issuer did not answer in time. */
  private void onAnswer(long id, @Nullable RdmaPolled polled) {
    Question question = questions.remove(id);
    if (question == null) {
      return;
    }
    question.timer.cancel();
    Round round = question.round;
    NodeId issuer = issuerOf(round.parts.element().getFirst());
    if (polled != null) {
      round.parts.remove();
      round.answer.add(polled);
      forgetAbandoned(issuer, question.abandoned);
      if (!polled.results().isEmpty()) {
        messenger.send(issuer, new Wire.Collected(id));
      }
    } else {
      abandon(issuer, id);
      var into = departed.whyGone(issuer) == null ? round.answer.pending : round.answer.unknown;
      while (!round.parts.isEmpty() && issuerOf(round.parts.element().getFirst()).equals(issuer)) {
        into.addAll(round.parts.remove());
      }
    }
    askNext(round);
  }

  /** Tells the issuer now, and again with each poll until one of those is answered. */
  private void abandon(NodeId issuer, long id) {
    abandoned.computeIfAbsent(issuer, _ -> new HashSet<>()).add(id);
    tellAfter(node.settings().ticketExpiry(), new AbandonedExpired(issuer, id));
    messenger.send(issuer, new Wire.Poll(++lastQuestion, List.of(), List.of(id)));
  }

  private void forgetAbandoned(NodeId issuer, List<Long> ids) {
    abandoned.computeIfPresent(
        issuer,
        (_, all) -> {
          ids.forEach(all::remove);
          return all.isEmpty() ? null : all;
        });
  }

  private long messageBytes() {
    return node.settings().limits().forwardedBytes();
  }

  private static NodeId issuerOf(RdmaTicket ticket) {
    return RdmaInternals.ticketOf(ticket).issuer();
  }
}
