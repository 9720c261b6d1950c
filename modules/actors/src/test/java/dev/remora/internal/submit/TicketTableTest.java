package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaInternals;
import dev.remora.RdmaResult;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Ticket;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TicketTableTest {
  private static final RdmaResult RESULT = RdmaInternals.completed(0, 8, "shm");
  private static final TicketTable.RemotePoll POLL = new TicketTable.RemotePoll(2, 1);

  private final TicketTable table =
      new TicketTable(new NodeId(new Address("pekko", "s"), 1), 2, Duration.ofNanos(100));

  private Ticket ended(long nowNanos) {
    Ticket ticket = table.issue(0);
    table.record(ticket, RESULT, nowNanos);
    return ticket;
  }

  private String poll(Ticket ticket, TicketTable.RemotePoll asker) {
    var answer = new PollAnswer(Long.MAX_VALUE);
    table.poll(List.of(RdmaInternals.ticket(ticket)), answer, asker);
    return !answer.results.isEmpty() ? "result" : answer.pending.isEmpty() ? "unknown" : "pending";
  }

  @Test
  void resultsExpireInTheirOrderAndFreeTheirPlaces() {
    Ticket first = ended(0);
    Ticket second = ended(30);
    assertThat(table.expire(99)).hasValue(Duration.ofNanos(1));
    assertThat(table.issue(0)).matches(TicketTable::isRefused);
    assertThat(table.expire(100)).hasValue(Duration.ofNanos(30));
    assertThat(poll(first, null)).isEqualTo("unknown");
    assertThat(poll(second, null)).isEqualTo("result");
    assertThat(table.issue(0)).doesNotMatch(TicketTable::isRefused);
  }

  @Test
  void runningTicketNeverExpires() {
    Ticket ticket = table.issue(0);
    assertThat(table.expire(1000)).isEmpty();
    assertThat(poll(ticket, null)).isEqualTo("pending");
  }

  @Test
  void resultThatWasSentIsPendingUntilItsPollIsAbandoned() {
    Ticket ticket = ended(0);
    assertThat(poll(ticket, POLL)).isEqualTo("result");
    assertThat(poll(ticket, null)).isEqualTo("pending");
    table.onAbandoned(POLL);
    assertThat(poll(ticket, null)).isEqualTo("result");
  }

  @ParameterizedTest
  @ValueSource(strings = {"collected", "gone", "expired"})
  void resultThatWasSentIsNeverHandedOutAgainOnceIt(String end) {
    Ticket ticket = ended(0);
    poll(ticket, POLL);
    switch (end) {
      case "collected" -> table.onCollected(POLL);
      case "gone" -> table.onGone(POLL.incarnation());
      default -> table.expire(100);
    }
    table.onAbandoned(POLL);
    assertThat(poll(ticket, null)).isEqualTo("unknown");
  }
}
