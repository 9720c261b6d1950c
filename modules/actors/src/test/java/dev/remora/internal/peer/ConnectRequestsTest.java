package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaConnection;
import dev.remora.RdmaResult;
import dev.remora.internal.simulation.TwoNodes;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

class ConnectRequestsTest extends TwoNodes {
  @Test
  void connectBringsTheUserDataAndUsesAnExistingLink() {
    ByteString data = ByteString.fromString("hello");
    assertThat(sim.get(a.rdma.connect(b.address(), data)).transport()).isEqualTo("shm");
    sim.get(a.rdma.connect(b.address()));
    assertThat(a.shm.dials).isOne();
    assertThat(sim.get(b.rdma.connections()))
        .singleElement()
        .returns(data, RdmaConnection::userData)
        .returns(false, RdmaConnection::isOutbound);
  }

  @Test
  void lostHelloIsSentAgain() {
    a.messenger.drops = _ -> true;
    var connected = a.rdma.connect(b.address());
    sim.settle();
    a.messenger.drops = _ -> false;
    sim.advanceMillis(500);
    assertThat(connected).isCompleted();
  }

  @Test
  void addressWithoutANodeIsUnreachableAfterTheConnectTimeout() {
    var connected = a.rdma.connect(new Address("pekko", "simulation", "nobody", 7355));
    sim.advanceMillis(10_000);
    assertThat(connected).isNotDone();
    sim.advanceMillis(500);
    sim.failure(connected, RdmaResult.Reason.UNREACHABLE);
    assertThat(a.peerActors()).isEmpty();
  }

  @Test
  void connectFailsWhenNoTransportWorks() {
    b.shm.refuses.add("accept");
    b.tcp.refuses.add("accept");
    sim.failure(a.rdma.connect(b.address()), RdmaResult.Reason.UNREACHABLE);
  }

  @Test
  void ownAddressAndLongUserDataAreRefusedWithoutAMessage() {
    sim.failure(a.rdma.connect(a.address()), RdmaResult.Reason.INVALID);
    sim.failure(
        a.rdma.connect(b.address(), ByteString.fromArray(new byte[1025])),
        RdmaResult.Reason.INVALID);
    assertThat(a.messenger.sent).isEmpty();
  }
}
