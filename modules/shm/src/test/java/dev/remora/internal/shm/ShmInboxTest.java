package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.CopyingInboxContract;
import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShmInboxTest extends CopyingInboxContract {
  private final Footprint before = Footprint.now();

  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }

  @AfterEach
  @Override
  protected void close() throws Exception {
    super.close();
    assertThat(Footprint.now()).isEqualTo(before);
  }

  @Test
  void messagesOfAnyLengthWrapAroundTheRing() {
    int most = 2 * Ring.CAPACITY;
    Grant source = near.allocate(most + 100);
    Bytes.fill(source.memory(), 1);
    var random = new SplittableRandom(1);
    try (var large = new TestInbox(far, most)) {
      large.post(100);
      TestConnection connection = large.connect(near.device());
      int[] lengths =
          IntStream.range(0, 100).map(_ -> random.nextInt(most >> random.nextInt(8))).toArray();
      for (int i = 0; i < lengths.length; i++) {
        connection.add(Order.send(source, i, lengths[i]));
      }
      connection.finish();
      for (int i = 0; i < lengths.length; i++) {
        Bytes.assertSame(large.next().bytes(), source.memory().asSlice(i, lengths[i]));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"-1,16", "10001,16", "0,-16", "0,8", "0,262160"})
  void wrongLengthOrPositionInTheRingEndsItsConnectionAlone(int length, long written)
      throws IOException {
    inbox.post(1);
    Ring ring = Ring.mapOf(InboxAnswer.fromBytes(sender.passive().answer()));
    ring.putHeader(0, length, OptionalInt.empty());
    ring.setWritten(written);
    ring.unmap();

    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> inbox.call(sender.passive()::state).equals("ERR"));

    assertThat(sender.queue().link().failure()).contains("closed the connection");
    sender.run(signal(1)).assertCompleted();
    assertThat(inbox.next().immediate()).hasValue(1);
  }

  @Test
  void sourceThatIsClosedInMidMessageFailsItsSendAndCostsNoReceive() {
    int size = 2 * Ring.CAPACITY;
    Block block = Block.allocatePrivate(size);
    try (var large = new TestInbox(far, size)) {
      TestConnection connection = large.connect(near.device());
      RecordedTransfer send = connection.add(Order.send(near.grant(block.segment()), 0, size));
      RecordedTransfer next = connection.add(signal(1));
      connection.queue().pump(System.nanoTime());
      TestNode.release(block);
      large.post(1);
      connection.finish();

      assertThat(send.assertFailed(Fault.INVALID).touched()).isFalse();
      next.assertCompleted();
      assertThat(large.next().immediate()).hasValue(1);
    }
  }

  @Test
  void offersOfTheOtherKindAreRefused() {
    assertThatThrownBy(() -> far.device().accept(near.device().dialInbox().offer()))
        .isInstanceOf(TransportException.class);
    Inlet inlet = far.device().openInlet(inbox.receives);
    assertThatThrownBy(
            () ->
                inlet.accept(near.device().dial(TestNode.newPoller()).offer(), inbox.arrivalsOf(1)))
        .isInstanceOf(TransportException.class);
    inlet.close();
  }

  @Test
  void connectionsCostNoThreads() {
    long threads = Footprint.now().threads();
    inbox.post(30);
    for (int i = 0; i < 30; i++) {
      inbox.connect(near.device()).run(signal(i)).assertCompleted();
    }
    assertThat(Footprint.now().threads()).isEqualTo(threads);
  }
}
