package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_DEVICE_FATAL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_PORT_ACTIVE;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_PORT_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_FATAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import dev.remora.internal.verbs.core.AsyncEvents;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Events that Soft-RoCE never raises, handed to a real device as if it had. */
@Tag("verbs")
class InjectedEventTest {
  @Test
  void fatalErrorEndsVerbsForGoodAndLeavesRegionsUsable() {
    Programs.requireGuest();
    new TestSettings().node().close();
    Census before = Census.take();
    try (TestNode node = new TestSettings().node();
        TestNode peer = new TestSettings().node();
        var connection = new TestConnection(node.device(), peer.device())) {
      Device device = node.device();
      var grants = new GrantTable();
      Releasable registration = device.register(grants.add(Arena.ofAuto().allocate(8)));
      Grant source = node.allocate(8);
      byte[] offer = peer.device().dial(TestNode.newPoller()).offer();
      PassiveEnd passive = device.accept(offer);
      PendingLink pending = device.dial(TestNode.newPoller());
      // Nothing answers, so the write stays in flight.
      TestNode.release(connection.passive());
      RecordedTransfer put = connection.add(WRITE, source, 0, peer.allocate(8).ref(), 0, 8);
      connection.queue().pump(System.nanoTime());
      var woken = new Semaphore(0);
      connection.queue().link().arm(woken::release);

      assertThat(inject(node, IBV_EVENT_DEVICE_FATAL, 0))
          .singleElement()
          .asString()
          .contains("has failed");

      assertThat(woken.tryAcquire()).isTrue();
      connection.queue().pump(System.nanoTime());
      assertThat(put.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
      assertThat(connection.queue().lossDetail()).contains("has failed");
      assertThat(passive.state()).isEqualTo("ERR");
      assertThat(inject(node, IBV_EVENT_PORT_ACTIVE, 1)).isEmpty();
      assertThatThrownBy(() -> device.dial(0)).hasMessageContaining("has failed");
      assertThatThrownBy(() -> device.accept(offer)).hasMessageContaining("has failed");
      assertThatThrownBy(() -> pending.connect(offer).toCompletableFuture().join())
          .hasMessageContaining("has failed");
      Grant later = grants.add(Arena.ofAuto().allocate(8));
      Releasable nothing = device.register(later);
      assertThat(later.ref().rkey()).isZero();
      assertThat(List.of(registration, nothing, passive)).allMatch(Releasable::tryRelease);
    }
    assertThat(Census.take()).isEqualTo(before);
  }

  @Test
  void eventsOfOtherPortsAndOtherConnectionsLeaveALinkAlone() {
    try (TestNode node = new TestSettings().port(1).node();
        var connection = new TestConnection(node.device(), node.device())) {
      Link link = connection.queue().link();

      assertThat(inject(node, IBV_EVENT_PORT_ERR, 2)).isEmpty();
      assertThat(inject(node, IBV_EVENT_QP_ACCESS_ERR, 1)).isEmpty();
      assertThat(inject(node, IBV_EVENT_QP_FATAL, 1)).hasSize(1);

      connection.run(WRITE, node.allocate(8), node.allocate(8).ref()).assertCompleted();
      assertThat(connection.queue().link()).isSameAs(link);
    }
  }

  private static List<String> inject(TestNode node, int type, int port) {
    return ((VerbsDevice) node.device())
        .onEvents(List.of(new AsyncEvents.Event(type, port, "injected")));
  }
}
