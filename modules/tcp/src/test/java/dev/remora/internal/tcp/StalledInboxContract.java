package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.CopyingInboxContract;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What a session does while its inbox is full, with TLS or without. */
abstract class StalledInboxContract extends CopyingInboxContract {
  @Test
  void stalledSessionSleepsAndEndsWhenItsSenderHangsUp() {
    Grant source = near.allocate(inbox.receives.maxBytes());
    for (int i = 0; i < 1000; i++) {
      sender.add(Order.send(source, 0, source.memory().byteSize()));
    }
    while (sender.queue().pump(System.nanoTime()) > 0 || !inbox.receives.isShort()) {
      Thread.onSpinWait();
    }
    long cpuBefore = reactorCpuNanos();
    long start = System.nanoTime();

    sender.queue().failAll(Fault.SHUT_DOWN, "it hangs up");

    await().until(() -> sender.passive().state().equals("ERR"));
    // The hang-up may be found at once, and then closing the socket is most of the time.
    long closingNanos = TimeUnit.MILLISECONDS.toNanos(50);
    assertThat(reactorCpuNanos() - cpuBefore)
        .isLessThan(closingNanos + (System.nanoTime() - start) / 10);
    assertThat(inbox.receives.isShort()).isFalse();
  }

  private static long reactorCpuNanos() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("remora-tcp"))
        .mapToLong(
            thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
        .sum();
  }
}
