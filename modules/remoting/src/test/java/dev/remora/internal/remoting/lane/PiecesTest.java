package dev.remora.internal.remoting.lane;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lane whose peer has several paths. */
class PiecesTest {
  private static final int PIECE = Frame.PIECE_BYTES;

  private final ScriptedLane lane = new ScriptedLane();
  private final ScriptedLender lender = lane.lender;

  @BeforeEach
  void findPaths() {
    lender.worthwhile = true;
  }

  private void assertArrivesWhole(int size) {
    lane.settle();
    assertThat(lane.numbers()).containsExactly(0);
    byte[] arrived = lane.delivered.getFirst().payload().bytes();
    assertThat(Arrays.mismatch(arrived, ScriptedLane.bytes(0, size))).isEqualTo(-1);
    assertThat(lender.lent.keySet()).isEmpty();
  }

  /** Runs what is offloaded until the reader has the first pieces' frames, and gets none. */
  private void startGets() {
    while (lender.lent.isEmpty()) {
      lane.runOffloaded();
      lane.pump();
    }
  }

  @ParameterizedTest
  @CsvSource({"2097153, 0", "4194304, 70000", "20971520, 0", "20971521, 70000"})
  void nearlyAllOfALargePayloadIsLent(int size, int metadataBytes) {
    lane.metadata = _ -> ScriptedLane.bytes(5, metadataBytes);
    lane.send("to", 0, size);
    assertArrivesWhole(size);
    assertThat(lane.delivered.getFirst().metadata()).isEqualTo(lane.metadata.apply(null));
    assertThat(lender.fetchedBytes).isGreaterThan(size - Frame.LARGE_BYTES);
  }

  @Test
  void aPayloadOfOnePieceGoesDownTheLane() {
    lane.send("to", 0, PIECE);
    assertArrivesWhole(PIECE);
    assertThat(lender.fetchedBytes).isZero();
  }

  @Test
  void lendingStartsInMidMessageOnceThePathsAreKnown() {
    lender.worthwhile = false;
    lane.send("to", 0, 3 * PIECE);
    for (int round = 0; round < 4; round++) {
      lane.pumpWriter();
      lane.pumpReader();
    }
    lender.worthwhile = true;
    assertArrivesWhole(3 * PIECE);
    assertThat(lender.fetchedBytes).isGreaterThan(2 * PIECE);
  }

  @ParameterizedTest
  @CsvSource({"true, 0", "true, 2", "true, 7", "false, 0", "false, 2", "false, 7"})
  void whatFollowsAFailedPieceGoesDownTheLane(boolean atWriter, int piece) {
    lender.failsToLend = number -> atWriter && number == piece;
    lender.failsToGet = number -> !atWriter && number == piece;
    lane.send("to", 0, 8 * PIECE);
    assertArrivesWhole(8 * PIECE);
    assertThat(lender.failures).hasSize(1);
    assertThat(lender.fetchedBytes).isGreaterThanOrEqualTo((long) piece * PIECE);
  }

  @Test
  void slowGetsHoldUpOnlyTheirOwnRecipientAndFewPieces() {
    lane.send("slow", 0, 10 * PIECE);
    lane.send("slow", 1, 10);
    startGets();
    lane.send("other", 2, 10);
    lane.pump();
    assertThat(lane.numbers()).containsExactly(2);
    assertThat(lender.lent.keySet()).hasSize(Frame.OPEN_PIECES);
    assertThat(lane.offloaded).as("the gets, and no further offer").hasSize(Frame.OPEN_PIECES);

    lane.settle();
    assertThat(lane.numbers()).containsExactly(2, 0, 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLaneThatEndsFreesItsPiecesAndItsSuccessorSendsTheMessage(boolean ready) {
    lane.send("to", 0, 3 * PIECE);
    lane.pump();
    if (ready) {
      startGets();
    }
    lender.worthwhile = false;
    lane.replace();
    assertThat(lender.lent.keySet()).isEmpty();
    assertArrivesWhole(3 * PIECE);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "-1, 1", "2097153, 1", "2097152, 3", "1, 5"})
  void piecesOutsideThePayloadOrTheLimitsEndTheLane(int bytes, int count) {
    lane.send("to", 0, 3 * PIECE);
    lane.pump();
    var frames = new FrameWriter(lane.ends.sender(), lane);
    for (int i = 0; i < count; i++) {
      assertThat(lane.reader.failure()).isNull();
      assertThat(frames.tryWritePiece(1, bytes, new byte[Integer.BYTES])).isTrue();
      lane.ends.sender().flush();
      lane.pumpReader();
    }
    assertThat(lane.reader.failure()).contains("protocol");
  }

  @Test
  void dataBeforeTheAnswerToAPieceEndsTheLane() {
    lane.send("to", 0, 3 * PIECE);
    startGets();
    Frame.tryWriteControl(lane.ends.sender(), Frame.DATA, 1, 0);
    lane.ends.sender().flush();
    lane.pumpReader();
    assertThat(lane.reader.failure()).contains("protocol");
  }

  @Test
  void anAnswerToNoPieceEndsTheLane() {
    Frame.tryWriteControl(lane.ends.receiver(), Frame.TAKEN, 0, 0);
    lane.ends.receiver().flush();
    lane.pumpWriter();
    assertThat(lane.writer.failure()).contains("protocol");
  }
}
