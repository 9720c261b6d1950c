package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Verb;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Two nodes in this JVM. After each test, nothing of either may be left. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ShmFixture {
  TestNode near;
  TestNode far;
  private Footprint before;

  @BeforeEach
  void openNodes() {
    Prerequisite.device(ShmDevice.open()).close();
    before = Footprint.now();
    near = new TestNode(_ -> ShmDevice.open());
    far = new TestNode(_ -> ShmDevice.open());
  }

  @AfterEach
  void leavesNothingBehind() {
    if (far != null) {
      near.close();
      far.close();
      assertThat(Footprint.now()).isEqualTo(before);
    }
  }

  /** Queues a transfer of all of the local grant, and pumps until it or the link ends. */
  static RecordedTransfer run(TransferQueue queue, Verb way, Grant local, GrantRef remote) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    var transfer =
        new RecordedTransfer(way, local, 0, remote, 0, local.memory().byteSize(), deadline);
    queue.add(transfer);
    while (!transfer.hasResult() && queue.link() != null) {
      queue.pump(System.nanoTime());
    }
    return transfer;
  }
}
