package dev.remora.internal.verbs.efa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.verbs.ChannelContract;
import dev.remora.internal.verbs.ChannelPair;
import dev.remora.internal.verbs.StandInDeviceContract;
import dev.remora.internal.verbs.StandIns;
import dev.remora.internal.verbs.TestSettings;
import java.nio.file.Path;
import java.util.List;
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
                "efa_0",
                "efa_1",
                "efa_nowrite",
                "efa_noread",
                "efa_blocked",
                "efa_old",
                "efa_lossy",
                "rc_0")
            .runTests(
                Device.class,
                Operations.class,
                Inbox.class,
                Channels.class,
                Losses.class,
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
  }

  static class Channels extends ChannelContract {
    @Override
    protected TestSettings settings() {
      return new TestSettings().device("efa_" + opened++ % 2);
    }
  }

  static class Losses {
    @Test
    void lostPacketFailsBothEndsAndNothingBehindItIsHandedOver() {
      try (TestNode near = new TestSettings().device("efa_0").node();
          TestNode far = new TestSettings().device("efa_lossy").node();
          var pair = new ChannelPair(near.device(), far.device())) {
        var first = new ChannelPair.Seen(8, (byte) 1);
        for (var frame :
            List.of(
                first, new ChannelPair.Seen(2000, (byte) 2), new ChannelPair.Seen(8, (byte) 3))) {
          ChannelPair.tryWrite(pair.initiator, frame);
          pair.initiator.flush();
        }

        pair.runUntil(() -> pair.initiator.failure() != null);
        pair.initiator.close();
        pair.runUntil(() -> pair.acceptor.failure() != null);

        assertThat(pair.initiator.failure()).contains("a request ended with");
        assertThat(pair.atAcceptor).containsExactly(first);
      }
    }
  }
}
