package dev.remora.internal.benchmarks.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountersTest {
  private static final Answer.Ran ROUND = new Answer.Ran(8, 2, 1, 0, Map.of());
  private static final Counters BEFORE = new Counters(node(10, 3), node(10, 3));

  @Test
  void theLaneThatCarriedARoundIsNamed() {
    assertThat(new Counters(node(18, 3), node(12, 3)).laneSince(BEFORE, ROUND)).contains("tcp");
  }

  @ParameterizedTest
  @CsvSource({"17, 3, 12, 3", "18, 4, 12, 3", "18, 3, 11, 3", "18, 3, 12, 4"})
  void aRoundOfRemoraFailsIfAnyMessageMissedTheLane(
      long firstLane, long firstArtery, long secondLane, long secondArtery) {
    var after = new Counters(node(firstLane, firstArtery), node(secondLane, secondArtery));

    assertThatThrownBy(() -> after.checkWay(Contestant.REMORA, BEFORE, ROUND))
        .hasMessageContaining("not all messages went over Remora's lanes");
  }

  @Test
  void aRoundOfArteryFailsIfRemotingIsOn() {
    assertThatThrownBy(() -> BEFORE.checkWay(Contestant.ARTERY_TCP, BEFORE, ROUND))
        .hasMessageContaining("remora.remoting on");
  }

  private static Answer.Status node(long lane, long artery) {
    return new Answer.Status("", 0, Map.of("tcp", lane, "artery", artery));
  }
}
