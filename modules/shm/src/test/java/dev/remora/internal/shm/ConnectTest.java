package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.control.Offer;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectTest extends ShmFixture {
  @Test
  void peerInAnotherPidNamespaceIsRefusedBothWays() throws Exception {
    String unshare = "unshare --user --map-root-user --pid --kill-child --mount-proc";
    int status = new ProcessBuilder("sh", "-c", unshare + " true").start().waitFor();
    Prerequisite.require(status == 0, "this user cannot run: " + unshare);
    try (var child = new ChildNode(unshare.split(" ", -1))) {
      byte[] offer = child.offer();
      assertThatThrownBy(() -> far.device().accept(offer))
          .isInstanceOf(TransportException.class)
          .hasMessageContaining("another PID namespace");
      assertThat(
              child.ask(
                  "accept",
                  HexFormat.of().formatHex(near.device().dial(TestNode.newPoller()).offer())))
          .contains("another PID namespace");
    }
  }

  @Test
  void peerOfAnotherUserIsRefused() throws IOException {
    assumeTrue(Libc.userId() == 0, "only root can start a process of another user");
    Identity self = identityOf(near.device());
    try (var child = new ChildNode()) {
      // A refusal beforehand loads the classes, which the new user may not be able to read.
      var absent = new Identity(new UUID(1, 2), self.pid(), -1, self.bootId(), 0, 0);
      assertThat(child.ask("accept", HexFormat.of().formatHex(new Offer(absent, 1).toBytes())))
          .contains("does not exist");
      assertThat(child.ask("becomeUser", 65534)).isEqualTo("done");
      // The child's device knows itself as root's, so the offer names a third user.
      var other =
          new Identity(
              self.nonce(), self.pid(), self.controlFd(), self.bootId(), self.pidNamespace(), 1000);
      assertThat(child.ask("accept", HexFormat.of().formatHex(new Offer(other, 1).toBytes())))
          .contains("is denied", "another user");
    }
  }

  @Test
  void peerOnAnotherHostIsRefusedThoughItsPidAndDescriptorExistHere() {
    Identity self = identityOf(near.device());
    var remote =
        new Identity(
            new UUID(1, 2),
            self.pid(),
            self.controlFd(),
            new UUID(3, 4),
            self.pidNamespace(),
            self.userId());
    assertThatThrownBy(() -> far.device().accept(new Offer(remote, 1).toBytes()))
        .isInstanceOf(TransportException.class)
        .hasMessageContaining("another host");

    PendingLink pending = near.device().dial(TestNode.newPoller());
    var answer = new Answer(remote, Offer.fromBytes(pending.offer()).token(), 0, 1);
    assertRefused(pending, answer.toBytes(), "another host");
  }

  @Test
  void answerOfClosedDeviceIsRefused() {
    PendingLink pending = near.device().dial(TestNode.newPoller());
    byte[] answer = far.device().accept(pending.offer()).answer();
    far.device().close();
    assertRefused(pending, answer, "cannot reach the peer");
  }

  @Test
  void answerToAnotherOfferIsRefused() {
    byte[] answer = far.device().accept(near.device().dial(TestNode.newPoller()).offer()).answer();
    assertRefused(near.device().dial(TestNode.newPoller()), answer, "another offer");
  }

  @Test
  void anotherVersionIsNamed() {
    byte[] offer = near.device().dial(TestNode.newPoller()).offer();
    ByteBuffer.wrap(offer).putInt(Long.BYTES, 77);
    assertThatThrownBy(() -> far.device().accept(offer)).hasMessageContaining("version 77");
  }

  @Test
  void lanesAreBoundedAndReused() {
    byte[] offer = near.device().dial(TestNode.newPoller()).offer();
    List<PassiveEnd> ends =
        Stream.generate(() -> far.device().accept(offer))
            .limit(ControlFile.MAX_CONNECTIONS)
            .toList();
    assertThatThrownBy(() -> far.device().accept(offer))
        .isInstanceOfSatisfying(
            TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.OVERLOADED));

    assertThat(ends.get(5).tryRelease()).isTrue();

    assertThat(Answer.fromBytes(far.device().accept(offer).answer()).connection()).isEqualTo(5);
  }

  @Test
  void anotherSystemIsAnAnswer() {
    String system = System.setProperty("os.name", "Mac OS X");
    try {
      assertThat(ShmDevice.open())
          .isInstanceOfSatisfying(
              Availability.Missing.class,
              missing -> assertThat(missing.reason()).contains("Linux", "Mac OS X"));
    } finally {
      System.setProperty("os.name", system);
    }
  }

  private static Identity identityOf(Device device) {
    return Offer.fromBytes(device.dial(TestNode.newPoller()).offer()).initiator();
  }

  private static void assertRefused(PendingLink pending, byte[] answer, String reason) {
    assertThatThrownBy(pending.connect(answer).toCompletableFuture()::join)
        .hasCauseInstanceOf(TransportException.class)
        .hasMessageContaining(reason);
  }
}
