package dev.remora.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

/** What a rail learns of its speed, which is one byte a nanosecond in these tests. */
class RailTest {
  private static final long MIB = 1 << 20;

  private final Rail rail = new Rail(0, null, new LongAdder());
  private long now = TimeUnit.HOURS.toNanos(1);

  private void carry(long bytes) {
    rail.onQueued(bytes, now);
    now += bytes;
    rail.onEnded(bytes, true, now);
  }

  @Test
  void completionsInBurstsDoNotMakeItSeemFast() {
    for (int burst = 0; burst < 5; burst++) {
      for (int i = 0; i < 4; i++) {
        rail.onQueued(MIB, now);
      }
      now += 4 * MIB;
      for (int i = 0; i < 4; i++) {
        rail.onEnded(MIB, true, now++);
      }
      assertThat(rail.speed(now)).isBetween(0.75, 1.3);
    }
  }

  @Test
  void neitherIdleTimeNorAWithdrawnTransferSpoilsASample() {
    for (int i = 0; i < 4; i++) {
      rail.onQueued(8 * MIB, now);
      rail.onWithdrawn(8 * MIB, now);
      carry(MIB / 4);
      now += 100 * MIB;
    }
    assertThat(rail.speed(now)).isEqualTo(1);
    assertThat(rail.hasTransfers()).isFalse();
  }

  @Test
  void oldSpeedIsForgottenAndPlaysNoPartInTheNext() {
    rail.onQueued(MIB, now);
    now += 1000 * MIB;
    rail.onEnded(MIB, true, now);
    now += TimeUnit.SECONDS.toNanos(11);
    assertThat(rail.speed(now)).isZero();

    carry(MIB);
    assertThat(rail.speed(now)).isEqualTo(1);
  }
}
