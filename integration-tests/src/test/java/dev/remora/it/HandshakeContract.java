package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Faults.Letter;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How two nodes that have never spoken get their connections. */
abstract class HandshakeContract {
  private final String transport;
  private Nodes nodes;
  private Member a;
  private Member b;
  private RdmaRegion onA;
  private RdmaRegion onB;

  HandshakeContract(String transport) {
    this.transport = transport;
  }

  @BeforeEach
  void startNodes() {
    nodes = new Nodes(transport);
    a = nodes.start("remora.handshake-retry = 100ms");
    b = nodes.start("remora.handshake-retry = 100ms");
    onA = filled(a.rdma(), 128, 1);
    onB = filled(b.rdma(), 128, 2);
  }

  @AfterEach
  void stop() {
    if (nodes != null) {
      nodes.close();
    }
  }

  private CompletionStage<RdmaResult.Completed> putFromA() {
    return a.rdma().run(RdmaOp.put(onA.buffer().slice(0, 64), onB.buffer()).withTimeout(PATIENCE));
  }

  private CompletionStage<RdmaResult.Completed> putFromB() {
    RdmaOp put = RdmaOp.put(onB.buffer().slice(64, 64), onA.buffer().slice(64, 64));
    return b.rdma().run(put.withTimeout(PATIENCE));
  }

  @Test
  void nodesThatConnectAtOnceWithRepeatedAndLateMessagesKeepOneConnectionEachWay()
      throws InterruptedException {
    a.faults().holds = Wire.Accepted.class::isInstance;
    b.faults().holds = Wire.Accepted.class::isInstance;
    var there = putFromA();
    var back = putFromB();
    // Each has now accepted the other, while its own handshake is still open.
    List<Letter> answers = List.of(a.faults().nextHeld(), b.faults().nextHeld());
    for (int i = 0; i < 2; i++) {
      answers.forEach(Letter::deliver);
    }
    get(there);
    get(back);
    Bytes.assertSame(onA.segment(), onB.segment());

    a.faults().heal();
    b.faults().heal();
    List.copyOf(a.faults().sent).forEach(Letter::deliver);
    List.copyOf(b.faults().sent).forEach(Letter::deliver);
    // A forwarded operation travels behind those messages, so they have arrived when it ends.
    get(a.rdma().put(onB.buffer(), onA.buffer()));
    get(b.rdma().put(onA.buffer(), onB.buffer()));
    get(putFromA());
    get(putFromB());

    for (Member member : List.of(a, b)) {
      assertThat(member.faults().accepts).hasValue(1);
      assertThat(member.faults().links).hasValue(1);
    }
  }

  @Test
  void nothingIsPostedBeforeSlowPassiveEndIsReady() {
    Semaphore ready = new Semaphore(0);
    b.faults().beforeAccept = ready::acquireUninterruptibly;
    var put = putFromA();
    try {
      await().atMost(PATIENCE).until(() -> b.faults().accepts.get() == 1);
      long asked = a.faults().sentCount(Wire.Connect.class);
      await().atMost(PATIENCE).until(() -> a.faults().sentCount(Wire.Connect.class) > asked + 2);

      var impatient = RdmaOp.put(onA.buffer(), onB.buffer()).withTimeout(Duration.ofMillis(50));
      assertThat(refusal(a.rdma().run(impatient), Reason.TIMEOUT)).contains("connecting");
      assertThat(put.toCompletableFuture()).isNotDone();
      assertThat(a.faults().posts).hasValue(0);
    } finally {
      ready.release(100);
    }
    get(put);
    assertThat(a.faults().posts).hasValue(1);
    assertThat(b.faults().accepts).hasValue(1);
    Bytes.assertSame(onB.segment().asSlice(0, 64), onA.segment().asSlice(0, 64));
  }
}
