package dev.remora.internal.node;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.value.Ticket;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.Set;

/**
 * A node's own tickets, and the results that wait for a poll. Not thread-safe.
 *
 * <p>A ticket that was refused costs nothing: its number is negative, and that says it all.
 */
final class TicketBook {
  private record Ended(RdmaResult result, long expiresNanos) {}

  private final NodeId issuer;
  private final int limit;
  private final long expiryNanos;
  private final Set<Long> running = new HashSet<>();
  private final LinkedHashMap<Long, Ended> ended = new LinkedHashMap<>();
  private long lastNumber;

  TicketBook(NodeId issuer, int limit, Duration expiry) {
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

  /** Polls tickets of this book into {@code answer}. Results stay until they are forgotten. */
  void poll(Collection<RdmaTicket> tickets, PollAnswer answer) {
    for (RdmaTicket each : tickets) {
      Ticket ticket = VALUES.ticketOf(each);
      Ended found = ended.get(ticket.number());
      if (answer.isFull()) {
        answer.pending.add(each);
      } else if (found != null) {
        answer.add(each, found.result);
      } else if (isRefused(ticket)) {
        String why =
            "remora.limits.tickets = %d tickets were open on %s; poll some first"
                .formatted(limit, issuer);
        answer.add(each, VALUES.failed(ticket.tag(), Fault.OVERLOADED, false, why));
      } else {
        (running.contains(ticket.number()) ? answer.pending : answer.unknown).add(each);
      }
    }
  }

  void forget(Collection<RdmaTicket> tickets) {
    tickets.forEach(ticket -> ended.remove(VALUES.ticketOf(ticket).number()));
  }

  /** Drops the results that have expired, and returns the time until the next one does. */
  Optional<Duration> expire(long nowNanos) {
    for (var first = ended.firstEntry(); first != null; first = ended.firstEntry()) {
      long left = first.getValue().expiresNanos - nowNanos;
      if (left > 0) {
        return Optional.of(Duration.ofNanos(left));
      }
      ended.pollFirstEntry();
    }
    return Optional.empty();
  }
}
