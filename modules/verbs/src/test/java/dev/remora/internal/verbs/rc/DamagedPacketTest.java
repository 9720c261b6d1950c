package dev.remora.internal.verbs.rc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.verbs.Cable;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.channel.ChannelQueues;
import dev.remora.internal.verbs.channel.PacketChannel;
import dev.remora.internal.verbs.core.Nic;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A peer that sends what it likes to a channel. The packets are in hexadecimal. */
@Tag("verbs")
class DamagedPacketTest {
  private final List<String> frames = new ArrayList<>();
  private Nic nic;
  private ChannelQueues peer;
  private Channel channel;
  private long offset;

  @BeforeEach
  void connect() {
    nic = new TestSettings().nic();
    var one = new RcChannelEnd(nic);
    var other = new RcChannelEnd(nic);
    peer = one.connect(other.endpoint());
    channel = new PacketChannel(other.connect(one.endpoint()), false);
  }

  @AfterEach
  void close() {
    if (nic != null) {
      channel.close();
      peer.closer().run();
      nic.close();
    }
  }

  @Test
  void packetsAreReadInTheOrderOfTheirNumbers() {
    var golden = new Golden("verbs.txt");
    send(2, golden.text("data-packet"));
    send(1, golden.text("credit-packet"));
    send(0, "01000000 08000000 01000000 01");
    send(3, golden.text("close-packet"));

    assertThat(awaitFailure()).isEqualTo("the peer has closed the connection");
    assertThat(frames).containsExactly("01", "aabb", "cc");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 010000",
    "1, 09000000 08000000",
    "1, 02000000 08000000 00",
    "1, 02000000 09000000",
    "1, 02000000 07000000",
    "1, 01000000 08000000 02000000 aa",
    "1, 01000000 08000000 ffffffff aa",
    "1, 01000000 08000000 00000000 aa",
    "1, 01000000 08000000 0100",
    "0, 02000000 08000000",
    "12, 02000000 08000000"
  })
  void malformedPacketFailsTheChannelAfterTheFramesBeforeIt(int sequence, String packet) {
    send(0, "01000000 08000000 01000000 01");
    send(sequence, packet);

    assertThat(awaitFailure()).isEqualTo("the peer has sent a malformed packet");
    assertThat(frames).containsExactly("01");
  }

  private void send(int sequence, String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    peer.region().memory().asSlice(offset).copyFrom(MemorySegment.ofArray(bytes));
    assertThat(peer.sends().post(0, offset, bytes.length, sequence)).isZero();
    offset += bytes.length;
  }

  private String awaitFailure() {
    Channel.Frames keep =
        (buffer, at, length) ->
            frames.add(
                HexFormat.of()
                    .formatHex(buffer.asSlice(at, length).toArray(ValueLayout.JAVA_BYTE)));
    Cable.soon()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> channel.progress(keep) == 0 && channel.failure() != null);
    return channel.failure();
  }
}
