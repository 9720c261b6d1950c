package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Lane;
import java.io.IOException;

/** Takes a connection's lane as its initiator does, and so is a peer that is frozen in mid-copy. */
public final class PausedCopy implements AutoCloseable {
  private final ControlFile control;
  private final Lane lane;
  private boolean ended;

  /** {@code answer} is the owner's, from the handshake of an idle connection. */
  public PausedCopy(byte[] answer, int slot) throws IOException {
    Answer accepted = Answer.fromBytes(answer);
    control = ControlFile.mapOf(accepted.owner());
    lane = control.pollerLane(accepted);
    assertThat(lane.tryEnter(slot)).isTrue();
  }

  public void finish() {
    if (!ended) {
      ended = true;
      lane.leave();
      control.unmap();
    }
  }

  @Override
  public void close() {
    finish();
  }
}
