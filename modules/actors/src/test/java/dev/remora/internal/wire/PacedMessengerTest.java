package dev.remora.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.simulation.ManualClock;
import dev.remora.internal.simulation.RecordingMessenger;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;

class PacedMessengerTest {
  private static final NodeId PEER = new NodeId(new Address("pekko", "s", "b", 1), 2);

  private final ManualClock clock = new ManualClock();
  private final RecordingMessenger out = new RecordingMessenger();
  private final PacedMessenger paced = new PacedMessenger(out, clock, Duration.ofSeconds(1));

  private void send(int count) {
    LongStream.range(0, count).forEach(i -> paced.send(PEER, new Wire.Welcome(i)));
  }

  private List<Long> sent() {
    return out.sent(Wire.Welcome.class).stream().map(Wire.Welcome::id).toList();
  }

  private Wire.Pong pong() {
    return new Wire.Pong(out.sent(Wire.Ping.class).getLast().id());
  }

  @Test
  void windowMovesOnceByWhatWasSentBeforeTheAnsweredPing() {
    send(1000);
    assertThat(sent()).hasSize(512);
    Wire.Pong first = pong();
    paced.onPong(PEER, first);
    paced.onPong(PEER, first);
    paced.onPong(PEER, new Wire.Pong(0));
    assertThat(sent()).hasSize(768);
    paced.onPong(PEER, pong());
    assertThat(sent()).isEqualTo(LongStream.range(0, 1000).boxed().toList());
  }

  @Test
  void fullWindowHoldsUpNeitherUnpacedMessagesNorOtherNodes() {
    send(1000);
    paced.send(PEER, new Wire.Pong(7));
    paced.send(new NodeId(PEER.address(), 3), new Wire.Collected(8));
    assertThat(out.sent).endsWith(new Wire.Pong(7), new Wire.Collected(8));
  }

  @Test
  void pingIsRepeatedForAMinuteAndThenTheQueueIsDropped() {
    send(1000);
    clock.advance(Duration.ofMinutes(5), () -> {});
    assertThat(out.sent(Wire.Ping.class)).hasSize(61);
    paced.onPong(PEER, pong());
    send(1);
    assertThat(sent()).hasSize(513).endsWith(0L);
  }

  @Test
  void forgottenNodeIsNoLongerPinged() {
    send(256);
    paced.forget(PEER.incarnation());
    clock.advance(Duration.ofMinutes(5), () -> {});
    assertThat(out.sent(Wire.Ping.class)).hasSize(1);
  }
}
