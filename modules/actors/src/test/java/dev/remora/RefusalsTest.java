package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.config.Settings;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A request past a limit is refused cheaply, in words that lead to the cause. */
class RefusalsTest {
  private static final int LIMIT = 1 << 20;

  private final ActorTestKit kit = start();
  private final Rdma rdma = Rdma.get(kit.system());

  private static ActorTestKit start() {
    return ActorTestKit.create(
        "same", ConfigFactory.parseString("remora.limits.pinned-bytes = " + LIMIT));
  }

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
  }

  @Test
  void batchPastTheLimitIsRefusedWithoutAResultBeingMadeForEachPart() {
    RdmaBuffer buffer = Results.get(rdma.allocate(8)).buffer();
    RdmaOp batch =
        RdmaOp.batch(Collections.nCopies(250_001, RdmaOp.put(buffer, buffer).withTag(7)));
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Results.get(rdma.put(buffer, buffer));

    long before = threads.getCurrentThreadAllocatedBytes();
    var refused = rdma.run(batch);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    RdmaResult.Failed failed = Results.failure(refused, Reason.OVERLOADED);
    assertThat(allocated).isLessThan(2 << 20);
    assertThat(failed.parts().size()).isEqualTo(250_001);
    assertThat(failed.parts().getLast().tag()).isEqualTo(7);
  }

  @Test
  void outOfMemoryNamesTheLargestAndTheOldestHolders() {
    Results.get(rdma.allocate(1000));
    TestProbe<Void> hoarder = kit.createTestProbe("hoarder");
    for (int i = 0; i < 4; i++) {
      Results.get(rdma.allocate(200_000, RegionOptions.defaults().withOwner(hoarder.ref())));
    }

    assertThat(Results.refusal(rdma.allocate(LIMIT / 2), Reason.OUT_OF_MEMORY))
        .containsSubsequence("largest", "800000 bytes in 4 regions", "hoarder")
        .containsSubsequence("oldest", "1000 bytes", "RefusalsTest.java:");
  }

  @Test
  void defaultLimitLeavesRoomForTheHeapAndTheRestOfTheProcess() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();

    assertThat(Settings.from(ConfigFactory.load()).limits().pinnedBytes())
        .isPositive()
        .isLessThan(memory - Runtime.getRuntime().maxMemory() - (256 << 20));
  }

  @Test
  void handleOfAnotherLocalSystemWithTheSameNameIsRefusedForItsProvider() {
    ActorTestKit other = start();
    try {
      RdmaBuffer far = Results.get(Rdma.get(other.system()).allocate(8)).buffer();
      RdmaBuffer own = Results.get(rdma.allocate(8)).buffer();

      assertThat(Results.refusal(rdma.put(own, far), Reason.STALE_HANDLE))
          .contains("pekko.actor.provider = cluster")
          .doesNotContain("has restarted");
    } finally {
      other.shutdownTestKit();
    }
  }
}
