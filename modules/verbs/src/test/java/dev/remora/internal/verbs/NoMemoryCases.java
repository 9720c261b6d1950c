package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.DirectMemory;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Pending;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Channels that cannot get their buffers. For a JVM of {@link StandIns} with {@link
 * DirectMemory#LIMIT}.
 */
class NoMemoryCases {
  @ParameterizedTest
  @ValueSource(strings = {"mlx5_0", "efa_0"})
  void eitherEndIsRefusedWithTheFixAndWorksLater(String name) {
    try (TestNode node = new TestSettings().device(name).node()) {
      Device device = node.device();
      Pending<Channel> dialed = device.dialChannel(TestNode.newPoller());
      long descriptors = Census.openDescriptors();

      try (var _ = DirectMemory.exhaust()) {
        assertRefused(() -> device.dialChannel(TestNode.newPoller()));
        assertRefused(() -> device.acceptChannel(dialed.offer(), TestNode.newPoller()));
      }

      assertThat(Census.openDescriptors()).isEqualTo(descriptors);
      dialed.close();
      try (var pair = new ChannelPair(device, device)) {
        var frame = new ChannelPair.Seen(8, (byte) 1);
        assertThat(ChannelPair.tryWrite(pair.initiator, frame)).isTrue();
        pair.runUntil(() -> pair.atAcceptor.contains(frame));
      }
    }
  }

  private static void assertRefused(ThrowingCallable opening) {
    assertThatThrownBy(opening)
        .hasMessageContaining("raise -XX:MaxDirectMemorySize")
        .isInstanceOfSatisfying(
            TransportException.class, it -> assertThat(it.fault()).isEqualTo(Fault.OUT_OF_MEMORY));
  }
}
