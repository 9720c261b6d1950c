package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.remote.RemoteActorRefProvider;
import org.apache.pekko.remote.artery.ThisActorSystemQuarantinedEvent;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Nodes that leave, stop, restart or are quarantined. */
abstract class DepartureContract {
  private static final List<Numbered> LAST =
      Numbered.series(30, 100, Numbered.MIB, 9 * Numbered.MIB, 100, 70_000, 100);

  private final String transport;
  @AutoClose private final Nodes nodes = new Nodes();

  DepartureContract(String transport) {
    this.transport = transport;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMemberThatLeavesOrTerminatesDeliversItsLastMessagesBeforeTerminated(boolean leaves) {
    TestNode stays = nodes.start(transport, "");
    TestNode goes = nodes.start(transport, "");
    Nodes.join(stays, goes);
    goes.openLane(stays);
    TestKit probe = stays.probe();
    ActorRef watched = probe.watch(stays.remote(goes.probe().getRef()));
    TestKit exiting = stays.events(ClusterEvent.MemberExited.class);
    assertThat(goes.peers(transport)).isOne();

    stays.channels().freeze();
    goes.send(LAST, probe.getRef());
    if (leaves) {
      Cluster.get(goes.system()).leave(goes.address());
    } else {
      var _ = goes.system().terminate();
    }
    exiting.expectMsgClass(ClusterEvent.MemberExited.class);
    probe.expectNoMessage(Duration.ofMillis(300));
    stays.channels().heal();

    assertThat(probe.receiveN(LAST.size())).isEqualTo(LAST);
    probe.expectTerminated(watched);
  }

  @Test
  void aNodeWithoutAClusterDeliversItsLastMessagesWhenItTerminates() {
    TestNode stays = nodes.start(transport, "pekko.actor.provider = remote");
    TestNode goes = nodes.start(transport, "pekko.actor.provider = remote");
    goes.openLane(stays);
    assertThat(goes.peers(transport)).isOne();
    TestKit probe = stays.probe();
    goes.send(LAST, probe.getRef());
    goes.stop();
    assertThat(probe.receiveN(LAST.size())).isEqualTo(LAST);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPeerThatRestartsAtItsAddressGetsANewLane(boolean hadTheModule) {
    String port = "pekko.remote.artery.canonical.port = " + TestNode.freePort();
    TestNode a =
        nodes.start(transport, "pekko.remote.artery.advanced.outbound-restart-backoff = 200ms");
    TestNode first = nodes.start(transport, port + "\nremora.remoting.enabled = " + hadTheModule);
    a.deliver(List.of("hello"), first);
    eventually().until(() -> a.peers(hadTheModule ? transport : TestNode.ARTERY) == 1);
    first.stop();
    int channels = a.channels().made();

    try (var log = new LogLines()) {
      TestNode second = nodes.start(transport, port);
      second.openLane(a);
      long before = a.sent(transport);
      a.deliver(Numbered.series(4, Numbered.LARGE, 100), second);
      assertThat(a.sent(transport)).isEqualTo(before + 4);
      assertThat(a.channels().made()).as("one in each direction").isEqualTo(channels + 2);
      // The log names the way to an address only when that changes.
      assertThat(log.ways(a, second))
          .hasSize(hadTheModule ? 0 : 1)
          .allMatch(it -> it.endsWith("over " + transport));
      eventually().until(() -> a.peers(transport) == 1 && a.peers(TestNode.ARTERY) == 0);
    }
  }

  @Test
  void aMessageThatWaitsForACrashedPeerReachesItsSuccessor() {
    String remote = "pekko.actor.provider = remote\n";
    String port = remote + "pekko.remote.artery.canonical.port = " + TestNode.freePort();
    // As after a crash, the node that stays learns nothing of the other's end.
    TestNode a =
        nodes.start(
            transport,
            remote
                + "pekko.remote.artery.advanced { shutdown-flush-timeout = 6s,"
                + " outbound-restart-backoff = 200ms }");
    TestNode first =
        nodes.start(
            transport, port + "\npekko.coordinated-shutdown.run-by-actor-system-terminate = off");
    a.openLane(first);
    eventually().until(() -> a.queued() == 0);
    a.channels().freeze();
    first.stop();
    a.select(first, "/system/front").tell("in doubt", ActorRef.noSender());
    eventually().until(() -> a.sent(transport) == 2);
    a.channels().cut();

    TestNode second = nodes.start(transport, port);
    TestKit probe = second.probe();
    second.front("front", probe);
    Numbered large = Numbered.of(1, Numbered.LARGE);
    a.select(second, "/system/front").tell(large, ActorRef.noSender());

    probe.expectMsg(large);
    assertThat(a.dropped("in_doubt")).isOne();
    assertThat(a.dropped("unreachable")).isZero();
  }

  @Test
  void aQuarantineStopsTheMessagesInBothDirections() {
    TestNode a = nodes.start(transport, "");
    TestNode b = nodes.start(transport, "");
    a.openLane(b);
    b.openLane(a);
    TestKit onA = a.probe();
    TestKit onB = b.probe();
    TestKit told = b.events(ThisActorSystemQuarantinedEvent.class);

    try (var gate = new Gate()) {
      b.send(List.of(gate.message(Numbered.LARGE), "on the lane"), onA.getRef());
      gate.awaitReached();
      var provider = (RemoteActorRefProvider) ((ExtendedActorSystem) a.system()).provider();
      provider.quarantine(
          b.address(), Option.apply(((ExtendedActorSystem) b.system()).uid()), "a test");
    }
    told.expectMsgClass(ThisActorSystemQuarantinedEvent.class);
    a.send(List.of("outbound"), onB.getRef());
    b.send(List.of("inbound"), onA.getRef());

    eventually().until(() -> a.peers(transport) == 0);
    onA.expectNoMessage(Duration.ofMillis(300));
    assertThat(onB.msgAvailable()).isFalse();
    assertThat(a.sent(transport)).isOne();
    assertThat(a.sent(TestNode.ARTERY)).as("left for Artery to drop").isOne();
  }
}
