package dev.remora.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ProtocolTest {
  @Test
  void nodesAgreeOnTheNewestVersionThatBothSpeak() {
    assertThat(Protocol.agree(0, Protocol.NEWEST + 5)).hasValue(Protocol.NEWEST);
    assertThat(Protocol.agree(0, Protocol.OLDEST)).hasValue(Protocol.OLDEST);
    assertThat(Protocol.agree(0, Protocol.OLDEST - 1)).isEmpty();
    assertThat(Protocol.agree(Protocol.NEWEST + 1, Protocol.NEWEST + 2)).isEmpty();
  }

  @Test
  void unknownFeaturesAreDropped() {
    assertThat(Protocol.common(List.of("future", Protocol.STRIPES)))
        .containsExactly(Protocol.STRIPES);
    assertThat(Protocol.common(List.of())).isEmpty();
  }
}
