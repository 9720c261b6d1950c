package dev.remora.internal.verbs.rc;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Reports a link's chunks in the order of their posts. A chunk that never became a request waits
 * here until the requests before it have been reported.
 */
public final class Reports {
  private static final int MAX_REFUSED = 16;

  private final Deque<Chunk> refused = new ArrayDeque<>(MAX_REFUSED);
  private final Deque<ChunkStatus> reasons = new ArrayDeque<>(MAX_REFUSED);

  /** For each refused chunk, in a circle, the number of the first request behind it. */
  private final long[] places = new long[MAX_REFUSED];

  private int first;

  /** The size of {@code refused}, which each post and each report asks for. */
  private int waiting;

  private boolean lastWasDone;

  public boolean hasRoom() {
    return waiting < MAX_REFUSED;
  }

  boolean isEmpty() {
    return waiting == 0;
  }

  public void refuse(Chunk chunk, ChunkStatus reason, long nextRequest) {
    places[(first + waiting) % MAX_REFUSED] = nextRequest;
    waiting++;
    refused.add(chunk);
    reasons.add(reason);
  }

  /** Reports the refused chunks that were posted before a request, and returns how many. */
  public int reportRefusedBefore(long request, Completions completions) {
    int count = 0;
    for (; waiting > 0 && places[first] <= request; count++) {
      first = (first + 1) % MAX_REFUSED;
      waiting--;
      Chunk chunk = refused.remove();
      ChunkStatus reason = reasons.remove();
      // A fenced chunk counts as refused only if the chunk before it succeeded.
      boolean hadNoTurn = chunk.isFenced() && !lastWasDone;
      lastWasDone = false;
      completions.onChunk(chunk, hadNoTurn ? ChunkStatus.NOT_RUN : reason, false);
    }
    return count;
  }

  /** The chunk of the oldest request has been reported as done, and no refused chunk waits. */
  void onDone() {
    lastWasDone = true;
  }

  /** Reports the chunk of the oldest request. */
  void report(
      long request, Chunk chunk, ChunkStatus status, boolean touched, Completions completions) {
    reportRefusedBefore(request, completions);
    lastWasDone = status == ChunkStatus.DONE;
    completions.onChunk(chunk, status, touched);
  }
}
