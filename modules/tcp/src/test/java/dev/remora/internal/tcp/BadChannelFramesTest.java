package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.frames.ChannelFrames;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.AcceptedChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What wrong bytes do to the target's end of a channel. */
class BadChannelFramesTest {
  private final TestNode node = Loopback.node(Loopback.settings(null));
  private final AcceptedChannel accepted =
      node.device().acceptChannel(new Offer(false, true).toBytes(), 0);
  private final ConnectionInfo info = ConnectionInfo.fromBytes(accepted.answer());
  private final ChannelEnd target = new ChannelEnd(accepted.channel());

  @AfterEach
  void close() {
    target.close();
    node.close();
  }

  /** A whole frame of 4 bytes, and then the first 20 bytes of one that claims that length. */
  private static byte[] goodFrameAndThen(int length) {
    return ByteBuffer.allocate(32).putInt(4).putInt(7).putInt(length).array();
  }

  @ParameterizedTest
  @ValueSource(
      ints = {0, -1, ChannelFrames.MAX_FRAME_BYTES + 1, Integer.MAX_VALUE, Integer.MIN_VALUE})
  void badLengthFailsTheChannelAfterTheFramesBeforeIt(int length) throws Exception {
    try (RawPeer peer = RawPeer.proven(info)) {
      peer.send(goodFrameAndThen(length));

      assertThat(target.awaitFailure()).contains("a frame of " + length + " bytes");
      assertThat(target.lengths).containsExactly(4);
      target.close();
      peer.expectClosed();
    }
  }

  @Test
  void frameThatIsCutShortIsNeverHandedOver() throws Exception {
    try (RawPeer peer = RawPeer.proven(info)) {
      peer.send(goodFrameAndThen(21));
    }
    assertThat(target.awaitFailure()).contains("the peer closed");
    assertThat(target.lengths).containsExactly(4);
  }

  @Test
  void ticketWithoutItsPasswordDeliversNothing() throws Exception {
    try (RawPeer peer = new RawPeer(info)) {
      peer.send(info.preamble().array());
      peer.send(ByteBuffer.allocate(48).put(new byte[16]).put(goodFrameAndThen(20)).array());
      peer.expectClosed();
    }
    assertThat(target.awaitFailure()).contains("password");
    assertThat(target.lengths).isEmpty();
  }

  @Test
  void ticketIsGoodOnce() throws IOException {
    try (RawPeer _ = RawPeer.proven(info);
        RawPeer second = new RawPeer(info)) {
      second.send(info.preamble().array());
      second.expectClosed();
    }
  }

  @Test
  void closeInMidHandshakeClosesTheSocket() throws IOException {
    try (RawPeer peer = new RawPeer(info)) {
      peer.send(info.preamble().array());
      target.close();
      peer.expectClosed();
    }
  }
}
