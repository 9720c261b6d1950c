package dev.remora;

import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.ConfigFactory;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TicketsTest {
  private ActorTestKit kit;
  private Rdma rdma;
  private RdmaOp op;

  private void start(String settings) {
    kit = ActorTestKit.create(ConfigFactory.parseString(settings));
    rdma = Rdma.get(kit.system());
    RdmaBuffer buffer = get(rdma.allocate(16)).buffer();
    op = RdmaOp.put(buffer.slice(0, 8), buffer.slice(8, 8));
  }

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
  }

  private RdmaTicket submit(long tag) {
    TestProbe<RdmaTicket> probe = kit.createTestProbe();
    rdma.manager().tell(RdmaManager.submit(op.withTag(tag), probe.ref()));
    return probe.receiveMessage();
  }

  private RdmaPolled poll(RdmaTicket... tickets) {
    TestProbe<RdmaPolled> probe = kit.createTestProbe();
    rdma.manager().tell(RdmaManager.poll(List.of(tickets), probe.ref()));
    return probe.receiveMessage();
  }

  private RdmaResult resultOf(RdmaTicket ticket) {
    return await()
        .until(() -> poll(ticket, ticket), it -> it.pending().isEmpty())
        .results()
        .get(ticket);
  }

  @Test
  void resultIsHandedOutOnce() {
    start("");
    RdmaTicket ticket = submit(5);
    assertThat(ticket.tag()).isEqualTo(5);
    assertThat(resultOf(ticket))
        .isEqualTo(new RdmaResult.Completed(5, 8, "local", 0, List.of(), false));
    assertThat(poll(ticket).unknown()).containsExactly(ticket);
  }

  @Test
  void ticketPastTheLimitIsOverloadedUntilOneIsPolled() {
    start("remora.limits.tickets = 1");
    RdmaTicket first = submit(1);

    var refused = (RdmaResult.Failed) poll(submit(2)).results().values().iterator().next();
    assertThat(refused.reason()).isEqualTo(RdmaResult.Reason.OVERLOADED);
    assertThat(refused.tag()).isEqualTo(2);

    assertThat(resultOf(first)).isInstanceOf(RdmaResult.Completed.class);
    assertThat(resultOf(submit(3))).isInstanceOf(RdmaResult.Completed.class);
  }

  @Test
  void resultThatNobodyPollsExpiresAndFreesItsPlace() {
    start("remora.limits.tickets = 1, remora.ticket-expiry = 20ms");
    RdmaTicket forgotten = submit(1);
    await().until(() -> submit(2).ticket().number() > 0);
    assertThat(poll(forgotten).unknown()).containsExactly(forgotten);
  }
}
