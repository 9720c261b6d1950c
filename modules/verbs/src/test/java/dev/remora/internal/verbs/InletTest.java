package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_CQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_DEVICE_FATAL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_LAST_WQE_REACHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An inlet that the test's own thread owns. After each test, all that it made must be gone. */
@Tag("verbs")
class InletTest {
  private static final int BYTES = 64;

  private final List<String> failures = new ArrayList<>();
  private final List<Integer> arrivals = new ArrayList<>();
  private final ReceiveQueue receives = new ReceiveQueue(BYTES, failures::add);
  private final Semaphore wakeUps = new Semaphore(0);
  private final List<TestConnection> senders = new ArrayList<>();
  private Census before;
  private TestNode near;
  private Nic nic;
  private VerbsInlet inlet;

  @BeforeEach
  void open() {
    Programs.requireGuest();
    near = new TestSettings().node();
    before = Census.take();
    nic = new TestSettings().nic();
    inlet = new VerbsInlet(nic, receives);
    Grant slots = new GrantTable().add(Arena.ofAuto().allocate(3 * BYTES));
    nic.registrations().add(slots);
    for (long i = 0; i < 3; i++) {
      receives.post(new Receive(slots, i * BYTES, true));
    }
  }

  @AfterEach
  void nothingIsLeft() {
    if (inlet != null) {
      try (TestNode _ = near) {
        senders.forEach(TestConnection::close);
        inlet.close();
        nic.close();
        assertThat(Census.take()).isEqualTo(before);
      }
    }
  }

  @Test
  void receivesArePostedByAcceptAndComeBackInOrderWithTheLastRelease() {
    PassiveEnd first = connect(BYTES);
    PassiveEnd second = connect(BYTES);
    senders.get(0).run(signal(1)).assertCompleted();

    TestNode.release(first);
    assertThat(arrivals).containsExactly(1);
    assertThat(second.tryRelease()).isTrue();

    assertThat(freeOffsets()).containsExactly(64L, 128L);
  }

  @Test
  void inletGoesBackToSleepAfterAShortage() throws InterruptedException {
    connect(BYTES);
    ReceiveQueue.Claim rival = receives.claim(wakeUps::release);
    Receive taken = rival.take();
    for (; taken == null; taken = rival.take()) {
      if (!step()) {
        assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
      }
    }
    assertThat(taken.offset()).isZero();

    int steps = 0;
    while (steps < 10 && (step() || wakeUps.tryAcquire(500, TimeUnit.MILLISECONDS))) {
      steps++;
    }
    assertThat(steps).isLessThan(10);
    assertThat(arrivals).isEmpty();
  }

  @Test
  void sendThatThePeerRefusesCostsNoReceiveAndNothingBehindItHasRun() {
    connect(2 * BYTES);
    TestConnection sender = senders.getFirst();
    Grant source = near.allocate(BYTES + 1);
    RecordedTransfer first = sender.add(signal(1));
    RecordedTransfer oversize = sender.add(Order.send(source, 0, BYTES + 1));
    RecordedTransfer behind = sender.add(signal(2));

    sender.runUntil(oversize::hasResult);
    near.revoke(source);
    inlet.close();

    first.assertCompleted();
    assertThat(oversize.assertFailed(Fault.INVALID).touched()).isFalse();
    assertThat(behind.hasResult()).isFalse();
    assertThat(arrivals).containsExactly(1);
    assertThat(freeOffsets()).containsExactlyInAnyOrder(64L, 128L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"completion queue failed", "has failed", "has been closed"})
  void failureIsToldOnceAfterWhatHadArrived(String cause) {
    PassiveEnd end = connect(BYTES);
    senders.getFirst().run(signal(1)).assertCompleted();

    switch (cause) {
      case "has been closed" -> nic.close();
      case "has failed" ->
          nic.health().onEvent(new AsyncEvents.Event(IBV_EVENT_DEVICE_FATAL, 0, "injected"));
      default ->
          nic.events()
              .tell(
                  inlet.completions().address(),
                  new AsyncEvents.Event(IBV_EVENT_CQ_ERR, 0, "injected"));
    }
    inlet.progress();

    assertThat(inlet.progress()).isZero();
    assertThat(failures).singleElement().asString().contains(cause);
    assertThat(arrivals).containsExactly(1);
    assertThat(freeOffsets()).hasSize(2);
    assertThat(end.state()).isEqualTo("ERR");
    assertThat(end.tryRelease()).isTrue();
    assertThatThrownBy(() -> connect(BYTES)).hasMessageContaining(cause);
  }

  @Test
  void lastReceiveEventEndsTheWaitOfARelease() {
    var end = (InletEnd) connect(BYTES);
    connect(BYTES);

    nic.events()
        .tell(
            end.queuePair().address(),
            new AsyncEvents.Event(IBV_EVENT_QP_LAST_WQE_REACHED, 0, "injected"));

    assertThat(end.tryRelease()).isTrue();
  }

  /** The sender is told that the inbox takes {@code maxBytes}. */
  private PassiveEnd connect(int maxBytes) {
    try (PendingLink pending = near.device().dialInbox()) {
      PassiveEnd end =
          inlet.accept(pending.offer(), (_, _, immediate) -> arrivals.add(immediate.orElse(-1)));
      var answer = new InboxAnswer(InboxAnswer.fromBytes(end.answer()).endpoint(), maxBytes);
      senders.add(
          new TestConnection(pending.connect(answer.toBytes()).toCompletableFuture().join()));
      return end;
    }
  }

  /** False if the owner may sleep. */
  private boolean step() {
    inlet.arm(wakeUps::release);
    return inlet.progress() > 0;
  }

  private List<Long> freeOffsets() {
    return Stream.generate(receives.claim(() -> {})::take)
        .takeWhile(Objects::nonNull)
        .map(Receive::offset)
        .toList();
  }

  private static Order signal(int immediate) {
    return Order.send(Grant.NONE, 0, 0).withImmediate(immediate);
  }
}
