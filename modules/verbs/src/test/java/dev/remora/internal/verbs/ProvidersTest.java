package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.DirectMemory;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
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
  void channelsWorkOnEachProvider() {
    standIns.runTests(
        Mlx5Channels.class, HnsChannels.class, BroadcomChannels.class, IntelChannels.class);
  }

  @Test
  void failuresAndFullQueuesKeepThePromises() {
    standIns.runTests(BlameCases.class, MixedTrafficCases.class, SharedQueues.class, Sizes.class);
  }

  @Test
  void memoryWindowsWorkOnMlx5() {
    standIns.runTests(Windows.class);
  }

  @Test
  void channelWithoutMemoryIsRefusedAndLeavesNothingOpen() {
    String output =
        standIns
            .withDevices("mlx5_0", "efa_0")
            .withEnvironment("JAVA_TOOL_OPTIONS", DirectMemory.LIMIT)
            .runTests(NoMemoryCases.class);

    assertThat(output).doesNotContain("is not freed");
  }

  @Test
  void singleThreadedLibmlx5GetsOneCompletionQueueForEachQueuePair() {
    standIns.withEnvironment("MLX5_SINGLE_THREADED", "1").runTests(OwnQueues.class);
  }

  static class Windows extends MemoryWindowContract {
    @Override
    protected Availability open(GrantTable grants) {
      return new TestSettings().device("mlx5_0").open();
    }

    /** Soft-RoCE checks only the range of the window's region. */
    @Test
    void windowGivesNoByteOutsideItsRange() {
      Grant parent = far.allocate(100);
      GrantRef ref = far.grant(parent.memory().asSlice(10, 10), Grant.Purpose.WINDOW, parent).ref();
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
  }

  static class Mlx5Channels extends ChannelContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("mlx5_0");
    }
  }

  static class HnsChannels extends ChannelContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("hns_0");
    }
  }

  static class BroadcomChannels extends ChannelContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("bnxt_re0");
    }
  }

  static class IntelChannels extends ChannelContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("irdma0");
    }
  }

  static class OwnQueues extends SharedQueueContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("mlx5_0");
    }

    @Test
    @Override
    void linksShareCompletionQueuesWhereThatIsSafe() {
      Stream.generate(this::connect).limit(4).forEach(link -> put(link, 8));
      finish();

      assertThat(StandInFabric.mostQueuePairsOnOneQueue()).isOne();
    }
  }

  static class SharedQueues extends SharedQueueContract {
    private static final int SLOW_BYTES = 999;

    @Override
    protected TestSettings settings() {
      return new TestSettings().device("mlx5_0");
    }

    /** The stand-in reports an overrun as a misuse. */
    @Test
    void queuesHoldACompletionForEveryRequestOfEveryLink() {
      List<TransferQueue> links = Stream.generate(this::connect).limit(20).toList();
      List<RecordedTransfer> puts = new ArrayList<>();
      try (var _ = StandInFabric.stall(SLOW_BYTES)) {
        for (TransferQueue link : links) {
          while (link.link().hasRoom()) {
            puts.add(put(link, SLOW_BYTES));
            link.pump(System.nanoTime());
          }
        }
      }

      finish();

      assertThat(puts).hasSize(20 * DEPTH).allSatisfy(RecordedTransfer::assertCompleted);
      assertThat(StandInFabric.mostQueuePairsOnOneQueue()).isGreaterThan(1);
    }

    /** The completion arrives before the arming, so it raises no event. */
    @Test
    void linkIsWokenWhenANeighbourPollsItsCompletion() {
      TransferQueue sleeper = connect();
      TransferQueue neighbour = connect();
      RecordedTransfer slow = put(sleeper, SLOW_BYTES);
      try (var _ = StandInFabric.stall(SLOW_BYTES)) {
        sleeper.pump(System.nanoTime());
      }
      RecordedTransfer late = put(neighbour, SLOW_BYTES + 1);
      var woken = new Semaphore(0);
      sleeper.link().arm(woken::release);

      try (var _ = StandInFabric.stall(SLOW_BYTES + 1)) {
        neighbour.pump(System.nanoTime());
        assertThat(woken.availablePermits()).isOne();
        assertThat(slow.hasResult()).isFalse();
      }
      finish();
      slow.assertCompleted();
      late.assertCompleted();
    }
  }
}
