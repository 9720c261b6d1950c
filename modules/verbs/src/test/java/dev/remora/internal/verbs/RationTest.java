package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RationTest {
  private static final long TURN_NANOS = 11_280_000;

  private long now = -5;
  private final List<Long> wakeUps = new ArrayList<>();
  private final Ration ration = new Ration(16, 12, () -> now, time -> wakeUps.add(time - now));

  @ParameterizedTest
  @CsvSource({"1,10", "2,20", "3,30", "12,640", "13,960", "31,491520", "0,655360"})
  void decodesThePause(int code, long micros) {
    assertThat(Ration.pauseNanos(code)).isEqualTo(micros * 1000);
  }

  @Test
  void timesNothingWhileNobodyCompetes() {
    ration.onFirstHeld();
    ration.onArrival();
    assertThat(ration.limit()).isEqualTo(16);
    assertThat(wakeUps).isEmpty();
  }

  @Test
  void lastReceiveStaysForATurnAndThenTheOthersGetOne() {
    ration.onFirstHeld();
    assertThat(ration.mustYield(2)).isTrue();
    assertThat(ration.mustYield(1)).isFalse();
    now += TURN_NANOS;
    assertThat(ration.mustYield(1)).isTrue();

    ration.onYielded(0);
    assertThat(ration.limit()).isZero();
    assertThat(wakeUps).containsExactly(TURN_NANOS, TURN_NANOS);
    now += TURN_NANOS;
    assertThat(ration.limit()).isOne();
  }

  @Test
  void yieldedReceivesComeBackWithArrivalsOrWithTime() {
    ration.onYielded(3);
    assertThat(ration.limit()).isEqualTo(3);
    ration.onArrival();
    assertThat(ration.limit()).isEqualTo(4);
    now += wakeUps.getLast();
    assertThat(ration.limit()).isEqualTo(16);
  }
}
