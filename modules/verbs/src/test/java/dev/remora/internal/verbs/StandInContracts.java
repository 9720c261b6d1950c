package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.verbs.raw.IbvAhAttr;
import org.junit.jupiter.api.Test;

/** The contract suites, for a JVM of {@link StandIns}. Its environment names the queue pairs. */
public final class StandInContracts {
  private static final String QP_TYPE = "STANDIN_QP_TYPE";

  private StandInContracts() {}

  public static String run(StandIns standIns, QpType type) {
    return standIns
        .withEnvironment(QP_TYPE, type.name())
        .runTests(Moves.class, Operations.class, Inboxes.class, Paths.class);
  }

  private static Availability openDevice() {
    return new TestSettings().qpType(QpType.valueOf(System.getenv(QP_TYPE))).open();
  }

  static class Paths {
    @Test
    void serviceLevelReachesTheQueuePair() {
      assertThat(IbvAhAttr.SL.get(InventoryTest.pathWith(new TestSettings().serviceLevel(5))))
          .isEqualTo(5);
    }
  }

  static class Moves extends StandInDeviceContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openDevice();
    }
  }

  static class Operations extends OperationsContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openDevice();
    }
  }

  static class Inboxes extends InboxContract {
    @Override
    protected Availability open(GrantTable grants) {
      return openDevice();
    }
  }
}
