package dev.remora.internal.verbs;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.util.List;

/** Runs writes through a link, as {@link CLoop} does through C. */
final class LinkLoop implements Completions {
  /** Short calls are compiled as a whole, as an actor's step is, and not in the midst of a loop. */
  private static final int DOORBELLS_A_CALL = 16;

  private final Link link;
  private final Chunk[] writes;
  private long doneBytes;

  /** All of the writes go with each doorbell. */
  LinkLoop(Link link, List<Chunk> writes) {
    this.link = link;
    this.writes = writes.toArray(Chunk[]::new);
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
  public void onChunk(Chunk chunk, ChunkStatus status, boolean touched) {
    if (status != ChunkStatus.DONE) {
      throw new IllegalStateException("a write ended as " + status);
    }
    doneBytes += chunk.length();
  }

  private void ring(int doorbells) {
    for (int doorbell = 0; doorbell < doorbells; doorbell++) {
      for (Chunk write : writes) {
        if (!link.hasRoom()) {
          throw new IllegalStateException("the link has no room: " + link.failure());
        }
        link.post(write);
      }
      link.progress(this);
    }
  }
}
