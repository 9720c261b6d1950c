package dev.remora.internal.verbs;

import dev.remora.internal.transport.Completions;
import dev.remora.internal.transport.Link;
import dev.remora.internal.transport.Work;
import dev.remora.internal.transport.WorkStatus;
import java.util.List;

/** Runs writes through a link, as {@link CLoop} does through C. */
final class LinkLoop implements Completions {
  /** Short calls are compiled as a whole, as an actor's step is, and not in the midst of a loop. */
  private static final int DOORBELLS_A_CALL = 16;

  private final Link link;
  private final Work[] writes;
  private long doneBytes;

  /** All of the writes go with each doorbell. */
  LinkLoop(Link link, List<Work> writes) {
    this.link = link;
    this.writes = writes.toArray(Work[]::new);
  }

  /** Returns the bytes of the writes that finished. */
  long run(int doorbells) {
    doneBytes = 0;
    for (int left = doorbells; left > 0; left -= DOORBELLS_A_CALL) {
      ring(Math.min(left, DOORBELLS_A_CALL));
    }
    return doneBytes;
  }

  @Override
  public void onWork(Work work, WorkStatus status, boolean touched) {
    if (status != WorkStatus.DONE) {
      throw new IllegalStateException("a write ended as " + status);
    }
    doneBytes += work.length();
  }

  private void ring(int doorbells) {
    for (int doorbell = 0; doorbell < doorbells; doorbell++) {
      for (Work write : writes) {
        if (!link.hasRoom()) {
          throw new IllegalStateException("the link has no room: " + link.failure());
        }
        link.post(write);
      }
      link.progress(this);
    }
  }
}
