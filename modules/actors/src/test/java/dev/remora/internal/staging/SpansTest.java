package dev.remora.internal.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.memory.GrantRef;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;

class SpansTest {
  private static final RdmaBuffer BUFFER =
      RdmaInternals.buffer(
          new Handle(
              new NodeId(new Address("pekko", "s"), 1),
              new GrantRef(1, 1, 0, 0, 1000, false),
              0,
              1000));

  /** Each chunk's spans, as source offset, target offset and size. */
  private static List<List<String>> chunks(RdmaOp op, long room) {
    Spans spans = Spans.of(RdmaInternals.actionOf(op));
    return Stream.generate(() -> spans.cut(room))
        .takeWhile(chunk -> !chunk.isEmpty())
        .map(
            chunk ->
                chunk.stream()
                    .map(it -> it.source().offset() + ">" + it.target().offset() + "+" + it.size())
                    .toList())
        .toList();
  }

  @Test
  void moveIsCutIntoChunksThatFit() {
    assertThat(chunks(RdmaOp.put(BUFFER.slice(10, 25), BUFFER.slice(100, 50)), 10))
        .containsExactly(List.of("10>100+10"), List.of("20>110+10"), List.of("30>120+5"));
  }

  @Test
  void gatherFillsItsTargetAcrossChunks() {
    assertThat(
            chunks(
                RdmaOp.put(List.of(BUFFER.slice(50, 6), BUFFER.slice(0, 6)), BUFFER.slice(100, 12)),
                10))
        .containsExactly(List.of("50>100+6", "0>106+4"), List.of("4>110+2"));
  }

  @Test
  void scatterEndsWithItsSource() {
    assertThat(
            chunks(
                RdmaOp.get(BUFFER.slice(0, 8), List.of(BUFFER.slice(50, 6), BUFFER.slice(70, 6))),
                10))
        .containsExactly(List.of("0>50+6", "6>70+2"));
  }

  @Test
  void rowsArePackedAndAChunkHasAtMostAHundred() {
    assertThat(chunks(RdmaOp.getRows(BUFFER, new long[] {30, 10}, 4, BUFFER.slice(100, 8)), 10))
        .containsExactly(List.of("30>100+4", "10>104+4"));
    assertThat(chunks(RdmaOp.getRows(BUFFER, new long[250], 1, BUFFER), 1000))
        .map(List::size)
        .containsExactly(100, 100, 50);
  }
}
