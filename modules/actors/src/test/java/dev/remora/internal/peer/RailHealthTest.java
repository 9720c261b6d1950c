package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.config.Settings;
import dev.remora.internal.poller.Rail;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

class RailHealthTest {
  private final Rail rail = new Rail(1, null, new LongAdder());
  private final RailHealth health =
      new RailHealth(
          rail,
          new Settings.Paths(Duration.ofMillis(100), Duration.ofMillis(250), Duration.ofMinutes(1)),
          0);

  private int checksUntilSilent() {
    int checks = 0;
    for (; !health.isSilent(); checks++) {
      health.count(0, 0);
    }
    return checks;
  }

  @Test
  void railThatDiesAgainBeforeItsControlChannelIsBackIsSilentWithinASecond() {
    health.count(1, 0);
    health.onUp(0);
    rail.onQueued(1, 0);

    assertThat(checksUntilSilent()).isEqualTo(7);
  }

  @Test
  void idleRailWaitsLongerForItsControlChannel() {
    health.count(1, 0);
    health.onUp(0);

    assertThat(checksUntilSilent()).isEqualTo(51);
  }

  @Test
  void railWhoseRoundTripIsNotKnownYetWaitsLongerForItsTransfers() {
    rail.onQueued(1, 0);

    assertThat(checksUntilSilent()).isEqualTo(51);
  }
}
