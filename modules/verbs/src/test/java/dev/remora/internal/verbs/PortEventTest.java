package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PendingLink;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Real async events, from a cable that is pulled. */
@Tag("verbs")
@ExtendWith(Cable.class)
class PortEventTest {
  private final Semaphore deviceWakeUps = new Semaphore(0);

  @Test
  void flapFailsWorkInFlightAtOnceAndTheNextWorkReconnects() throws InterruptedException {
    // With this timeout the NIC takes minutes to notice, so only the event can fail the link.
    try (TestNode near = new TestSettings().device("rxe_near").ackTimeout(22).node();
        TestNode far = new TestSettings().device("rxe_far").node();
        var connection = new TestConnection(near.device(), far.device())) {
      Device device = near.device();
      device.watch(deviceWakeUps::release);
      Grant source = near.allocate(16);
      Grant target = far.allocate(16);
      Bytes.fill(source.memory(), 1);
      byte[] offer = far.device().dial(TestNode.newPoller()).offer();
      Programs.shell("tc qdisc add dev far root pfifo limit 0");
      RecordedTransfer inFlight = connection.add(WRITE, source, 0, target.ref(), 0, 8);
      connection.queue().pump(System.nanoTime());
      Cable.soon().until(() -> target.memory().mismatch(source.memory()) == 8);
      var linkWakeUps = new Semaphore(0);
      connection.queue().link().arm(linkWakeUps::release);

      Programs.shell("ip link set near down");
      serviceUntil(device, "port 1 of rxe_near went down");

      assertThat(linkWakeUps.tryAcquire()).as("the link was woken").isTrue();
      RecordedTransfer next = connection.add(WRITE, source, 8, target.ref(), 8, 8);
      connection.queue().pump(System.nanoTime());
      assertThat(inFlight.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
      assertThat(connection.queue().lossDetail()).isEqualTo("port 1 of rxe_near went down");
      assertThatThrownBy(() -> device.dial(0)).hasMessageContaining("port 1 of rxe_near is down");
      assertThatThrownBy(() -> device.accept(offer)).hasMessageContaining("rxe_near is down");

      // A second application of the first write would show in these zeros.
      target.memory().fill((byte) 0);
      Programs.shell("tc qdisc delete dev far root; ip link set near up");
      serviceUntil(device, "port 1 of rxe_near is active again");
      Cable.soon()
          .ignoreExceptionsInstanceOf(TransportException.class)
          .untilAsserted(() -> far.device().dial(TestNode.newPoller()).close());
      TestNode.release(connection.passive());
      PendingLink pending = device.dial(TestNode.newPoller());
      var link =
          pending.connect(far.device().accept(pending.offer()).answer()).toCompletableFuture();
      while (!link.isDone()) {
        assertThat(deviceWakeUps.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
        device.serviceEvents();
      }
      connection.queue().attach(link.join());
      connection.finish();

      next.assertCompleted();
      Bytes.assertZero(target.memory().asSlice(0, 8));
      Bytes.assertSame(target.memory().asSlice(8), source.memory().asSlice(8));
    }
  }

  @Test
  void closingWithCompletionsAndEventsPendingIsBoundedAndLeavesNothing()
      throws InterruptedException {
    new TestSettings().node().close();
    Census before = Census.take();
    TestNode near = new TestSettings().device("rxe_near").node();
    long start;
    try (near;
        TestNode far = new TestSettings().device("rxe_far").node();
        var connection = new TestConnection(near.device(), far.device())) {
      near.device().watch(deviceWakeUps::release);
      Grant target = near.allocate(1000);
      Grant source = far.allocate(1000);
      var completed = new Semaphore(0);
      // Held, so that the completion arrives after the last poll.
      Cable.End.FAR.hold();
      connection.add(READ, target, 0, source.ref(), 0, 1000);
      connection.queue().pump(System.nanoTime());
      connection.queue().link().arm(completed::release);
      Cable.End.FAR.letGo();
      assertThat(completed.tryAcquire(1, TimeUnit.MINUTES)).as("a completion waits").isTrue();
      Programs.shell("ip link set near down");
      assertThat(deviceWakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("an event waits").isTrue();
      assertThat(connection.queue().size()).isOne();
      start = System.nanoTime();
    }

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(20));
    assertThat(near.device().serviceEvents()).isEmpty();
    assertThat(Census.take()).isEqualTo(before);
  }

  private void serviceUntil(Device device, String line) throws InterruptedException {
    do {
      assertThat(deviceWakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken for: %s", line).isTrue();
    } while (device.serviceEvents().stream().noneMatch(said -> said.startsWith(line)));
  }
}
