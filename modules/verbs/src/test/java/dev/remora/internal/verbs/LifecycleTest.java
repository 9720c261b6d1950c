package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Opening and closing. After each test, all that it made must be gone. */
@Tag("verbs")
class LifecycleTest {
  private Census before;

  @BeforeAll
  static void loadWhatStaysLoaded() {
    Programs.requireGuest();
    new TestSettings().node().close();
  }

  @BeforeEach
  void count() {
    before = Census.take();
  }

  @AfterEach
  void nothingIsLeft() {
    assertThat(Census.take()).isEqualTo(before);
  }

  @Test
  void closingTheDeviceFreesAllThatWasLeftOpen() {
    Device device = Prerequisite.device(new TestSettings().open());
    Releasable registration = device.register(new GrantTable().add(Arena.ofAuto().allocate(64)));
    PendingLink pending = device.dial(TestNode.newPoller());
    PassiveEnd passive = device.accept(pending.offer());
    device.dialChannel(0);
    Census open = Census.take();
    assertThat(open.descriptors()).isGreaterThan(before.descriptors());
    assertThat(open.waiters()).isEqualTo(before.waiters() + 1);
    assertThat(open.verbsObjects()).isNotEqualTo(before.verbsObjects());

    device.close();

    assertThat(Census.take()).isEqualTo(before);
    assertThat(registration.tryRelease()).isTrue();
    assertThat(passive.tryRelease()).isTrue();
    assertThat(pending.connect(passive.answer()).toCompletableFuture()).isCompletedExceptionally();
    assertThatThrownBy(() -> device.dial(0)).hasMessageContaining("has been closed");
    device.close();
  }

  @Test
  void linkClosesWithCompletionsAndAnEventPending() throws InterruptedException {
    try (TestNode node = new TestSettings().node();
        var connection = new TestConnection(node.device(), node.device())) {
      var woken = new Semaphore(0);
      Link link = connection.queue().link();
      Grant source = node.allocate(8);
      CutWrites.of(source, node.allocate(8).ref(), 8, 1).forEach(link::post);
      link.arm(woken::release);
      link.progress((_, _, _) -> {});
      assertThat(woken.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
      link.close((_, _, _) -> {});
    }
  }

  @Test
  void linkThatOutlivesItsDeviceFailsAndRunsNothing() {
    Device device = Prerequisite.device(new TestSettings().open());
    Grant grant = new GrantTable().add(Arena.ofAuto().allocate(16));
    device.register(grant);
    try (var connection = new TestConnection(device, device)) {
      RecordedTransfer put = connection.add(WRITE, grant, 0, grant.ref(), 8, 8);

      device.close();
      connection.queue().pump(System.nanoTime());

      assertThat(connection.queue().lossDetail()).isEqualTo("the device has been closed");
      connection.queue().failAll(Fault.SHUT_DOWN, "the device is gone");
      assertThat(put.assertFailed(Fault.SHUT_DOWN).touched()).isFalse();
    }
    // Closing the link has freed nothing of the device, which has another owner.
    assertThat(Census.take().waiters()).isEqualTo(before.waiters() + 1);
    device.close();
  }

  @Test
  void linkAndDeviceMayCloseAtOnce() {
    for (int round = 0; round < 10; round++) {
      TestNode node = new TestSettings().node();
      var connection = new TestConnection(node.device(), node.device());
      RecordedTransfer get =
          connection.add(READ, node.allocate(1 << 18), 0, node.allocate(1 << 18).ref(), 0, 1 << 18);
      connection.queue().link().arm(() -> {});
      connection.queue().pump(System.nanoTime());

      var closing = CompletableFuture.runAsync(() -> connection.queue().detach("closing"));
      node.device().close();
      closing.join();

      assertThat(get.hasResult()).isTrue();
      node.close();
    }
  }

  @Test
  void refusedAttributeIsNamed() {
    try (TestNode node = new TestSettings().ackTimeout(32).node()) {
      byte[] offer = node.device().dial(TestNode.newPoller()).offer();

      assertThatThrownBy(() -> node.device().accept(offer))
          .hasMessageContainingAll("ibv_modify_qp(to RTS", "timeout 32", "errno 22");
    }
  }

  @Test
  void abandonedAndFailedConnectionsAreFreedAtOnce() {
    try (TestNode node = new TestSettings().node()) {
      Census idle = Census.take();

      node.device().dial(TestNode.newPoller()).close();
      assertThat(
              node.device()
                  .dial(TestNode.newPoller())
                  .connect(new byte[] {1})
                  .toCompletableFuture())
          .isCompletedExceptionally();
      node.device().dialChannel(0).close();
      new ChannelPair(node.device(), node.device()).close();
      node.device().serviceEvents();

      assertThat(Census.take()).isEqualTo(idle);
    }
  }

  @Test
  void reconnectionsAndRegistrationsLeaveNothingBehind() {
    try (TestNode node = new TestSettings().node();
        var connection = new TestConnection(node.device(), node.device())) {
      Grant source = node.allocate(Long.BYTES);
      MemorySegment memory = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG);
      Census level = Census.take();

      for (long cycle = 1; cycle <= 2000; cycle++) {
        if (cycle % 10 == 0) {
          connection.queue().detach("the test reconnects");
        }
        Grant target = node.grant(memory);
        source.memory().set(ValueLayout.JAVA_LONG, 0, cycle);
        connection.run(WRITE, source, target.ref()).assertCompleted();
        node.revoke(target);
        assertThat(memory.get(ValueLayout.JAVA_LONG, 0)).isEqualTo(cycle);
      }

      assertThat(level.verbsObjects()).contains(" qp ", " mr ", " cq ");
      assertThat(Census.take()).isEqualTo(level);
    }
  }

  @Test
  void settingsThatMatchNothingSayWhatWould() {
    assertThat(new TestSettings().device("absent0").missingReason()).contains("absent0", "rxe0");
    assertThat(new TestSettings().port(2).missingReason()).contains("rxe0 has no port 2");
    assertThat(new TestSettings().gidIndex(9).missingReason()).contains("no GID at index 9");
    assertThat(new TestSettings().gidIndex(5000).missingReason()).contains("no GID at index 5000");
  }
}
