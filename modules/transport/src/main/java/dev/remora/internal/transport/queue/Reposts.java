package dev.remora.internal.transport.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The chunks that a link has reported as not run, in the order in which they were first posted. */
final class Reposts {
  private final Cutter cutter;
  private final Deque<QueuedChunk> waiting = new ArrayDeque<>();

  /** The chunks that the link has just reported. They were posted before any that waits. */
  private final Deque<QueuedChunk> returned = new ArrayDeque<>();

  Reposts(Cutter cutter) {
    this.cutter = cutter;
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  @Nullable QueuedChunk poll() {
    return waiting.poll();
  }

  /** Takes a chunk, which waits from the next {@link #requeueReturned} on. */
  void onReturned(QueuedChunk chunk) {
    returned.add(chunk);
  }

  void requeueReturned() {
    while (!returned.isEmpty()) {
      waiting.push(returned.removeLast());
    }
  }

  /** Cuts a polled chunk down to what the present link takes. The rest is polled next. */
  void trim(QueuedChunk chunk) {
    for (QueuedChunk rest = cutter.split(chunk); rest != null; rest = cutter.split(chunk)) {
      waiting.push(rest);
    }
  }

  /** Forgets the chunks of transfers that have ended. */
  void dropEnded() {
    for (int left = waiting.size(); left > 0; left--) {
      QueuedChunk chunk = waiting.remove();
      if (chunk.transfer.ended) {
        cutter.recycle(chunk);
      } else {
        waiting.add(chunk);
      }
    }
  }
}
