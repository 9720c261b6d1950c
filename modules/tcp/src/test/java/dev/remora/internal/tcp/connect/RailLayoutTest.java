package dev.remora.internal.tcp.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RailLayoutTest {
  @Test
  void distinctPairsComeFirstAndTheRepeatsOfOnePairAreConsecutive() {
    var layout = RailLayout.of(2, 3);
    assertThat(IntStream.range(0, 6).map(layout::pairOf)).containsExactly(0, 1, 0, 1, 0, 1);
    assertThat(IntStream.range(0, 6).filter(layout::isRepeat)).containsExactly(2, 3, 4, 5);
    assertThat(IntStream.range(2, 6).map(layout::repeatOf)).containsExactly(0, 2, 1, 3);
  }

  @ParameterizedTest
  @CsvSource({"1,1,1", "1,8,8", "3,1,3", "8,8,64", "9,8,63", "16,8,64", "30,3,60"})
  void allPairsGetTheSameShareOfAtMost64Rails(int pairs, int connections, int rails) {
    assertThat(RailLayout.of(pairs, connections).rails()).isEqualTo(rails);
  }
}
