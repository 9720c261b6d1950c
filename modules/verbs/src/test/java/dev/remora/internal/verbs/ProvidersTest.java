package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.GrantRef;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.ReceiveQueue;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.Verb;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the providers of reliable connections differ, on stand-ins that follow their source. */
@Tag("slow")
class ProvidersTest {
  private static StandIns standIns;

  @BeforeAll
  static void build(@TempDir Path folder) {
    standIns = StandIns.buildIn(folder).withDevices("mlx5_0", "hns_0", "bnxt_re0", "irdma0");
  }

  @Test
  void smallMessagesArriveWhereCompletionsCanHoldThem() {
    standIns.runTests(SmallMessageCases.class);
  }

  @Test
  void failuresAndFullQueuesKeepThePromises() {
    standIns.runTests(
        BlameCases.class, MixedTrafficCases.class, FlushedReceiveCases.class, Sizes.class);
  }

  @Test
  void memoryWindowsWorkOnMlx5() {
    standIns.runTests(Windows.class);
  }

  static class Windows extends MemoryWindowContract {
    @Override
    protected Availability open(GrantTable grants) {
      return new TestSettings().device("mlx5_0").open();
    }

    /** Soft-RoCE checks only the range of the window's region. */
    @Test
    void windowGivesNoByteOutsideItsRange() {
      Grant cover = far.allocate(100);
      GrantRef ref = far.grant(cover.memory().asSlice(10, 10), Grant.Purpose.WINDOW, cover).ref();
      var widened = new GrantRef(ref.slot(), ref.key(), ref.base(), ref.rkey(), 11, false);

      connection.run(Verb.WRITE, near.allocate(10), widened).assertCompleted();
      connection.run(Verb.WRITE, near.allocate(11), widened).assertFailed(Fault.STALE_HANDLE);
    }
  }

  static class Sizes {
    @Test
    void deepestSendQueueThatMlx5ReportsIsCutToWhatItCanMake() {
      try (TestNode node = new TestSettings().device("mlx5_0").sendQueueDepth(65_536).node();
          var connection = new TestConnection(node.device(), node.device())) {
        Grant source = node.allocate(100);
        Grant target = node.allocate(100);
        Bytes.fill(source.memory(), 1);

        connection.run(Verb.WRITE, source, target.ref()).assertCompleted();

        Bytes.assertSame(target.memory(), source.memory());
      }
    }

    @Test
    void deviceWithoutSharedReceiveQueuesRefusesAnInboxAndSaysWhy() {
      try (TestNode node = new TestSettings().device("irdma0").node()) {
        assertThatThrownBy(() -> node.device().openInlet(new ReceiveQueue(8, _ -> {})))
            .hasMessageContaining("irdma0 has no shared receive queues");
      }
    }
  }
}
