package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Packets that arrive after their work was given up on. Each fault is shown to be real, too. */
@Tag("verbs")
@ExtendWith(Cable.class)
class LatePacketTest {
  private static final int SIZE = 1000;

  private TestNode near;
  private TestNode far;
  private TestConnection connection;
  private Grant here;
  private Grant there;

  @BeforeEach
  void connect() {
    // The NIC must not give up on a held packet before the test does.
    near = new TestSettings().device("rxe_near").ackTimeout(22).node();
    far = new TestSettings().device("rxe_far").node();
    connection = new TestConnection(near.device(), far.device());
    here = near.allocate(SIZE);
    there = far.allocate(SIZE);
  }

  @AfterEach
  void close() {
    if (connection != null) {
      connection.close();
    }
    Stream.of(near, far).filter(node -> node != null).forEach(TestNode::close);
  }

  @Test
  void heldAnswerReachesAGetThatStillWaits() {
    RecordedTransfer get = startGetWhoseAnswerIsHeld();

    Cable.End.FAR.letGo();

    // Sooner than the read would be sent again, so these are the held bytes.
    Cable.soon().atMost(Duration.ofSeconds(15)).until(() -> isSame(here, there));
    connection.finish();
    get.assertCompleted();
  }

  @Test
  void targetOfAGetThatTimedOutNeverChangesThoughThePeerResumes() {
    RecordedTransfer get = startGetWhoseAnswerIsHeld();

    connection.queue().expire(get.deadlineNanos());
    assertThat(get.hasResult()).as("a result while the NIC holds the target").isFalse();
    connection.queue().expire(get.deadlineNanos() + TimeUnit.SECONDS.toNanos(1));
    get.assertFailed(Fault.TIMEOUT);
    Cable.End.FAR.letGo();

    crossTheCableBehindLatePackets();
    Bytes.assertZero(here.memory());
  }

  @Test
  void lateWriteOverwritesItsSuccessorIfThePassiveEndIsLeftOpen() {
    Grant newer = near.allocate(SIZE);
    try (var successor = new TestConnection(near.device(), far.device())) {
      giveUpOnDelayedWrite();
      overtake(successor, newer);
    }

    Cable.soon().until(() -> isSame(there, here));
  }

  @Test
  void lateWriteLandsNowhereOnceThePassiveEndIsReplaced() {
    Grant newer = near.allocate(SIZE);
    giveUpOnDelayedWrite();
    // Reconnecting releases the old passive end first.
    overtake(connection, newer);

    Cable.soon().until(() -> delayedBytes() < SIZE);
    crossTheCableBehindLatePackets();
    Bytes.assertSame(there.memory(), newer.memory());
  }

  private RecordedTransfer startGetWhoseAnswerIsHeld() {
    Bytes.fill(there.memory(), 1);
    Cable.End.FAR.hold();
    RecordedTransfer get = connection.add(READ, here, 0, there.ref(), 0, SIZE);
    connection.queue().pump(System.nanoTime());
    Cable.End.FAR.awaitHeldPacket();
    Bytes.assertZero(here.memory());
    return get;
  }

  /** The delay is long, because the successor must finish within it on a slow machine. */
  private void giveUpOnDelayedWrite() {
    Bytes.fill(here.memory(), 1);
    Programs.shell("tc qdisc add dev near root netem delay 12s");
    RecordedTransfer put = connection.add(WRITE, here, 0, there.ref(), 0, SIZE);
    connection.queue().pump(System.nanoTime());
    Cable.soon().until(() -> delayedBytes() >= SIZE);
    connection.queue().detach("the test gave up");
    Programs.shell("tc qdisc change dev near root netem delay 0s");
    assertThat(put.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    Bytes.assertZero(there.memory());
  }

  private void overtake(TestConnection successor, Grant newer) {
    Bytes.fill(newer.memory(), 2);
    successor.run(WRITE, newer, there.ref()).assertCompleted();
    Bytes.assertSame(there.memory(), newer.memory());
    assertThat(delayedBytes())
        .as("the late write is still on its way")
        .isGreaterThanOrEqualTo(SIZE);
  }

  private static int delayedBytes() {
    String queue = Programs.shell("tc -s -j qdisc show dev near");
    return Integer.parseInt(queue.replaceAll("(?s).*\"backlog\": *([0-9]+).*", "$1"));
  }

  private void crossTheCableBehindLatePackets() {
    connection.run(READ, near.allocate(SIZE), there.ref()).assertCompleted();
  }

  private static boolean isSame(Grant one, Grant other) {
    return one.memory().mismatch(other.memory()) < 0;
  }
}
