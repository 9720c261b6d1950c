package dev.remora.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaInternals;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Ticket;
import dev.remora.internal.transport.base.Fault;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A node's own tickets, and the results that wait for a poll. Not thread-safe.
 *
 * <p>A result that has been sent to another node is pending for every other poll, until that node
 * says whether it arrived. So a lost answer loses no result, and none is handed out twice.
 *
 * <p>A refused ticket takes no room: its negative number marks it.
 */
final class TicketTable {
  /** One poll of another node. */
  record RemotePoll(long incarnation, long id) {}

  private static final class Ended {
    final RdmaResult result;
    final long expiresNanos;
    @Nullable RemotePoll sentTo;

    Ended(RdmaResult result, long expiresNanos) {
      this.result = result;
      this.expiresNanos = expiresNanos;
    }
  }

  private final NodeId issuer;
  private final int limit;
  private final long expiryNanos;
  private final Set<Long> running = new HashSet<>();
  private final LinkedHashMap<Long, Ended> ended = new LinkedHashMap<>();
  private final Map<RemotePoll, Set<Long>> sent = new HashMap<>();
  private long lastNumber;

  TicketTable(NodeId issuer, int limit, Duration expiry) {
    this.issuer = issuer;
    this.limit = limit;
    this.expiryNanos = expiry.toNanos();
  }

  static boolean isRefused(Ticket ticket) {
    return ticket.number() < 0;
  }

  Ticket issue(long tag) {
    long number = ++lastNumber;
    if (running.size() + ended.size() >= limit) {
      return new Ticket(issuer, -number, tag);
    }
    running.add(number);
    return new Ticket(issuer, number, tag);
  }

  void record(Ticket ticket, RdmaResult result, long nowNanos) {
    running.remove(ticket.number());
    ended.put(ticket.number(), new Ended(result, nowNanos + expiryNanos));
  }

  /** Polls tickets of this table into {@code answer}. {@code asker} is null for this node. */
  void poll(Collection<RdmaTicket> tickets, PollAnswer answer, @Nullable RemotePoll asker) {
    for (RdmaTicket each : tickets) {
      Ticket ticket = RdmaInternals.ticketOf(each);
      Ended found = ended.get(ticket.number());
      if (answer.isFull() || (found != null && found.sentTo != null)) {
        answer.pending.add(each);
      } else if (found != null) {
        answer.add(each, found.result);
        if (asker == null) {
          ended.remove(ticket.number());
        } else {
          found.sentTo = asker;
          sent.computeIfAbsent(asker, _ -> new HashSet<>()).add(ticket.number());
        }
      } else if (isRefused(ticket)) {
        String why =
            "remora.limits.tickets = %d tickets were open on %s; poll some first"
                .formatted(limit, issuer);
        answer.add(each, RdmaInternals.failed(ticket.tag(), Fault.OVERLOADED, false, why));
      } else {
        (running.contains(ticket.number()) ? answer.pending : answer.unknown).add(each);
      }
    }
  }

  /** Forgets the results that were sent to a poll, because they have arrived. */
  void onCollected(RemotePoll poll) {
    takeSent(poll).forEach(ended::remove);
  }

  /** Lets other polls have the results that were sent to one which has given up. */
  void onAbandoned(RemotePoll poll) {
    takeSent(poll).forEach(number -> requireNonNull(ended.get(number)).sentTo = null);
  }

  /** Forgets the results that were sent to a departed node, which may have handed them out. */
  void onGone(long incarnation) {
    sent.keySet().stream()
        .filter(poll -> poll.incarnation == incarnation)
        .toList()
        .forEach(this::onCollected);
  }

  private Set<Long> takeSent(RemotePoll poll) {
    return Objects.requireNonNullElse(sent.remove(poll), Set.of());
  }

  /** Drops the results that have expired, and returns the time until the next one does. */
  Optional<Duration> expire(long nowNanos) {
    for (var first = ended.firstEntry(); first != null; first = ended.firstEntry()) {
      long left = first.getValue().expiresNanos - nowNanos;
      if (left > 0) {
        return Optional.of(Duration.ofNanos(left));
      }
      long number = first.getKey();
      sent.computeIfPresent(
          first.getValue().sentTo,
          (_, numbers) -> numbers.remove(number) && numbers.isEmpty() ? null : numbers);
      ended.pollFirstEntry();
    }
    return Optional.empty();
  }
}
