package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the EFA path against the stand-in, whose requests run and end in a seeded random order. */
@Tag("slow")
class EfaTest {
  @Test
  void srdQueuePairsKeepTheContracts(@TempDir Path folder) {
    System.out.println(
        StandIns.buildIn(folder)
            .withDevices(
                "efa_0", "efa_1", "efa_nowrite", "efa_noread", "efa_blocked", "efa_old", "rc_0")
            .runTests(
                Device.class,
                Operations.class,
                Inbox.class,
                EfaChoiceCases.class,
                EfaLinkCases.class,
                EfaRefusalCases.class));
  }

  private static int opened;

  /** Takes two devices in turn, so that a test's nodes have different addresses. */
  static Availability openNext() {
    return new TestSettings().device("efa_" + opened++ % 2).open();
  }

  static class Device extends StandInDeviceContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openNext();
    }
  }

  static class Operations extends OperationsContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openNext();
    }
  }

  static class Inbox extends InboxContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openNext();
    }

    @Test
    void messagesOnBothSidesOfTheDatagramsLimitKeepTheirBytesAndOrder() {
      int count = 5 * Envelope.WINDOW;
      long longestHeld = Envelope.BYTES - Envelope.HEADER_BYTES;
      inbox.post(count);
      Grant source = near.allocate(Envelope.BYTES + count);
      Bytes.fill(source.memory(), 1);

      for (int i = 0; i < count; i++) {
        sender.add(Order.send(source, i, longestHeld + i % 2));
      }
      sender.finish();

      for (int i = 0; i < count; i++) {
        Bytes.assertSame(inbox.next().bytes(), source.memory().asSlice(i, longestHeld + i % 2));
      }
    }

    @Test
    void messageThatIsCutShortIsNotDeliveredAndGivesItsReceiveBack() {
      inbox.post(1);
      Grant source = near.allocate(5000);
      try (var _ = StandInFabric.delay(source.base())) {
        RecordedTransfer cut = sender.add(Order.send(source, 0, 5000));
        sender.queue().pump(System.nanoTime());
        StandInFabric.awaitOnlyDelayed();
        sender.queue().detach("cut");
        assertThat(cut.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
      }

      inbox.connect(near.device()).run(signal(7)).assertCompleted();

      assertThat(inbox.next().immediate()).hasValue(7);
    }

    @Test
    void sendIsDoneThoughItsInboxIsReleasedAsItArrives() {
      inbox.post(1);
      RecordedTransfer send = sender.add(signal(1));
      sender.queue().pump(System.nanoTime());

      inbox.next();
      inbox.release(sender.passive());
      sender.queue().detach("the inbox has closed");

      send.assertCompleted();
    }
  }
}
