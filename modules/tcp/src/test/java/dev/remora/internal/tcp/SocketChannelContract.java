package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.remora.internal.tcp.io.Tls;
import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Pending;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a channel on a socket begins and ends, with TLS or without. */
abstract class SocketChannelContract extends InboxContract {
  private final List<ChannelEnd> ends = new ArrayList<>();
  private Pending<Channel> pending;
  private byte[] answer;

  /** Null for no encryption. */
  abstract Tls tls();

  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(tls()), grants);
  }

  @AfterEach
  void closeEnds() {
    ends.forEach(ChannelEnd::close);
  }

  private ChannelEnd accept(TestNode target) {
    pending = near.device().dialChannel(TestNode.newPoller());
    AcceptedChannel accepted = target.device().acceptChannel(pending.offer(), TestNode.newPoller());
    answer = accepted.answer();
    ends.add(new ChannelEnd(accepted.channel()));
    return ends.getLast();
  }

  private ChannelEnd dial() {
    ends.add(new ChannelEnd(pending.connect(answer).toCompletableFuture().join()));
    return ends.getLast();
  }

  @Test
  void acceptedEndHasNoRoomUntilThePeerConnectsAndIsThenWoken() throws InterruptedException {
    ChannelEnd target = accept(far);
    assertThat(target.trySend(8)).isFalse();
    target.channel.arm(target.wakeUps::release);
    assertThat(target.progress()).isZero();

    ChannelEnd initiator = dial();

    target.awaitWakeUp();
    assertThat(target.trySend(8)).isTrue();
    initiator.runUntil(() -> initiator.lengths.equals(List.of(8)));
  }

  @Test
  void acceptedEndFailsIfThePeerNeverComesButAConnectedOneHasNoTimeLimit()
      throws InterruptedException {
    try (TestNode hasty =
        Loopback.node(Loopback.settings("127.0.0.1", Duration.ofMillis(900), tls()))) {
      ChannelEnd connected = accept(hasty);
      ChannelEnd initiator = dial();

      assertThat(accept(hasty).awaitFailure()).contains("did not connect", "1800 ms");

      assertThatThrownBy(this::dial).hasMessageContaining("connecting to");
      assertThat(initiator.trySend(8)).isTrue();
      connected.runUntil(() -> connected.lengths.equals(List.of(8)));
    }
  }

  @Test
  void closingAnAcceptedEndVoidsItsTicket() {
    accept(far).close();
    assertThatThrownBy(this::dial).hasMessageContaining("connecting to");
  }

  @Test
  void closingTheDeviceFailsItsChannelsAndTheirPeers() throws InterruptedException {
    ChannelEnd connected = accept(far);
    ChannelEnd initiator = dial();
    ChannelEnd waiting = accept(far);

    far.device().close();

    assertThat(connected.awaitFailure()).contains("device has been closed");
    assertThat(waiting.awaitFailure()).contains("device has been closed");
    assertThat(accept(far).awaitFailure()).contains("device has been closed");
    assertThat(initiator.awaitFailure()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void framesBeforeAHangUpArriveBeforeTheFailure(boolean writesFirst) throws InterruptedException {
    ChannelEnd target = accept(far);
    ChannelEnd initiator = dial();
    target.runUntil(() -> target.trySend(1));
    initiator.runUntil(() -> !initiator.lengths.isEmpty());
    assertThat(target.trySend(2) && target.trySend(3)).isTrue();

    target.close();
    if (writesFirst) {
      // The closed socket answers a write with a reset, and the channel then has no room.
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> !initiator.trySend(8));
    }

    initiator.awaitFailure();
    assertThat(initiator.lengths).containsExactly(1, 2, 3);
  }

  @Test
  void fullChannelSleepsAndFailsWhenItsPeerHangsUp() throws InterruptedException {
    ChannelEnd target = accept(far);
    ChannelEnd initiator = dial();
    // The kernel takes more for a while. After that, an armed channel is not woken.
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(50))
        .until(
            () -> {
              boolean quiet = initiator.wakeUps.drainPermits() == 0;
              while (initiator.trySend(initiator.channel.maxFrameBytes())
                  || initiator.progress() > 0) {
                quiet = false;
              }
              initiator.channel.arm(initiator.wakeUps::release);
              return quiet;
            });
    assertThat(initiator.channel.failure()).isNull();

    target.close();

    assertThat(initiator.awaitFailure()).isNotEmpty();
  }

  @Test
  void channelsCostNoThreadsAndGiveTheirDescriptorsBack() {
    assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean);
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long descriptors = system.getOpenFileDescriptorCount();
    long threads = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    for (int i = 0; i < 20; i++) {
      accept(far).channel.arm(() -> {});
      dial().channel.arm(() -> {});
    }
    assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threads)
        .isLessThan(3);

    closeEnds();

    await().until(() -> system.getOpenFileDescriptorCount() <= descriptors);
  }

  @Test
  void offerOfTheWrongKindIsRefused() {
    byte[] forLink = near.device().dial(TestNode.newPoller()).offer();
    byte[] forChannel = near.device().dialChannel(TestNode.newPoller()).offer();
    assertThatThrownBy(() -> far.device().acceptChannel(forLink, 0))
        .hasMessageContaining("not for a channel");
    assertThatThrownBy(() -> far.device().accept(forChannel))
        .hasMessageContaining("not for a link");
  }
}
