package dev.remora.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.model.NodeId;
import java.util.stream.LongStream;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;

class SeenNumbersTest {
  private static final NodeId ONE = new NodeId(new Address("pekko", "s"), 1);
  private static final NodeId OTHER = new NodeId(new Address("pekko", "s"), 2);

  private final SeenNumbers seen = new SeenNumbers();

  @Test
  void eachNumberOfEachSenderIsNewOnceInAnyOrder() {
    assertThat(LongStream.of(5, 3, 5, 4, 3).mapToObj(it -> seen.isNew(ONE, it)))
        .containsExactly(true, true, false, true, false);
    assertThat(seen.isNew(OTHER, 5)).isTrue();
  }

  @Test
  void numberThatHasBeenForgottenIsNeverNewAgain() {
    for (long number = 1; number <= 2 * SeenNumbers.REMEMBERED; number++) {
      assertThat(seen.isNew(ONE, number)).isTrue();
    }
    assertThat(
            LongStream.rangeClosed(1, 2 * SeenNumbers.REMEMBERED).filter(it -> seen.isNew(ONE, it)))
        .isEmpty();
  }
}
