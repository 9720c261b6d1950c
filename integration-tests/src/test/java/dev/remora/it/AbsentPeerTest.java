package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaPolled;
import dev.remora.RdmaResult.Reason;
import dev.remora.RdmaTicket;
import dev.remora.Results;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.cluster.typed.Leave;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Handles whose node is not there, or has no way to be reached. */
@Tag("slow")
class AbsentPeerTest {
  private final Nodes nodes = new Nodes("shm");

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void nodeThatNeverAskedForTheExtensionStillAnswers() {
    Member a = nodes.start();
    Member first = nodes.start();
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer old = get(first.rdma().allocate(8)).buffer();
    Nodes.stop(first);
    nodes.start("pekko.remote.artery.canonical.port = " + first.address().getPort().orElseThrow());

    assertThat(refusal(a.rdma().put(own, old), Reason.STALE_HANDLE)).contains("restarted");
    refusal(a.rdma().put(old, own), Reason.STALE_HANDLE);
  }

  @Test
  void silentNodeIsUnreachableUntilItAnswersAgain() {
    Member a = nodes.start("remora.connect-timeout = 3s, remora.handshake-retry = 100ms");
    Member b = nodes.start();
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer far = get(b.rdma().allocate(8)).buffer();

    b.faults().holds = _ -> true;
    assertThat(refusal(a.rdma().put(own, far), Reason.UNREACHABLE))
        .contains(b.address().toString(), "remora.connect-timeout");

    b.faults().heal();
    get(a.rdma().put(own, far));
  }

  @Test
  void memberThatLeftTakesItsHandlesWithItAndFailsWhatWaitsForIt() {
    Member a = nodes.start("remora.connect-timeout = 1h");
    Member b = nodes.start();
    Nodes.join(a, b);
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer far = get(b.rdma().allocate(8)).buffer();
    b.faults().holds = _ -> true;
    var waiting = a.rdma().run(RdmaOp.put(own, far).withTimeout(Duration.ofHours(1)));
    var forwarded = a.rdma().run(RdmaOp.get(own, far).withTimeout(Duration.ofHours(1)));

    b.cluster().manager().tell(Leave.create(b.address()));

    assertThat(refusal(waiting, Reason.STALE_HANDLE)).contains("has left the cluster");
    Results.failure(forwarded, Reason.STALE_HANDLE);
    refusal(a.rdma().put(own, far), Reason.STALE_HANDLE);
  }

  @Test
  void operationsPastTheLimitsAreOverloadedAtOnce() {
    Member a = nodes.start("remora.limits { backlog = 3, forwarded = 2 }");
    Member b = nodes.start();
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer far = get(b.rdma().allocate(8)).buffer();
    a.faults().holds = _ -> true;
    var puts = Stream.generate(() -> a.rdma().put(own, far)).limit(3).toList();
    Stream.generate(() -> a.rdma().put(far, own)).limit(2).forEach(_ -> {});

    assertThat(refusal(a.rdma().put(own, far), Reason.OVERLOADED)).contains("backlog = 3");
    assertThat(refusal(a.rdma().put(far, own), Reason.OVERLOADED)).contains("forwarded = 2");

    a.faults().heal();
    a.faults().held.forEach(Faults.Letter::deliver);
    puts.forEach(Results::get);
    get(a.rdma().put(own, far));
  }

  @Test
  @Tag("long")
  void silentNodeHoldsUpOnlyTheForwardedOperationsThatInvolveIt() {
    Member a = nodes.start("remora.drain-timeout = 0s");
    Member b = nodes.start("remora.connect-timeout = 1h, remora.drain-timeout = 0s");
    Member silent = nodes.start();
    RdmaBuffer onB = filled(b.rdma(), 8, 1).buffer();
    RdmaOp stuck = RdmaOp.put(onB, get(silent.rdma().allocate(8)).buffer());
    silent.faults().holds = _ -> true;
    Stream.generate(() -> a.rdma().run(stuck.withTimeout(Duration.ofHours(1))))
        .limit(1000)
        .forEach(_ -> {});

    assertThat(get(a.rdma().put(onB, onB)).transport()).isEqualTo("local");
  }

  @Test
  void resultSurvivesPollWhoseAnswerWasLost() {
    Member a = nodes.start();
    Member b = nodes.start("remora.connect-timeout = 2s");
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    TestProbe<RdmaTicket> issued = a.kit().createTestProbe();
    a.rdma().manager().tell(RdmaManager.submit(RdmaOp.put(own, own), issued.ref()));
    List<RdmaTicket> tickets = List.of(issued.receiveMessage());
    TestProbe<RdmaPolled> answers = b.kit().createTestProbe();
    Supplier<RdmaPolled> poll =
        () -> {
          b.rdma().manager().tell(RdmaManager.poll(tickets, answers.ref()));
          return answers.receiveMessage(Results.PATIENCE);
        };

    a.faults().holds = _ -> true;
    assertThat(poll.get().pending()).isEqualTo(tickets);
    a.faults().heal();

    assertThat(poll.get().results()).containsOnlyKeys(tickets);
    assertThat(poll.get().unknown()).isEqualTo(tickets);
  }

  @Test
  void forcedTransportThatIsMissingSaysWhy() {
    Member node = nodes.start("remora.transport = verbs, remora.verbs.device = no_such_nic");
    assertThat(refusal(node.rdma().allocate(8), Reason.UNSUPPORTED))
        .contains("remora.transport", "device");
  }
}
