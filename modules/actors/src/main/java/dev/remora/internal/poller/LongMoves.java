package dev.remora.internal.poller;

import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Lets only a few of a peer's long, sliced moves run at a time. If all did, all would finish at the
 * very end, and under overload none in time. Thread-safe.
 */
public final class LongMoves {
  private static final int AT_ONCE = 4;

  private final SequencedSet<Runnable> waiting = new LinkedHashSet<>();
  private int running;
  private boolean starting;

  LongMoves() {}

  /**
   * Runs {@code start} when the move has its turn, perhaps at once. The move must then {@link
   * #leave}.
   */
  public void enter(Runnable start) {
    synchronized (this) {
      waiting.add(start);
    }
    startDue();
  }

  /** Returns false if the move has had its turn. */
  public synchronized boolean tryWithdraw(Runnable start) {
    return waiting.remove(start);
  }

  public void leave() {
    synchronized (this) {
      running--;
    }
    startDue();
  }

  /** A loop and not a recursion, because any number of moves may fail as they start. */
  private void startDue() {
    for (Runnable start = next(false); start != null; start = next(true)) {
      start.run();
    }
  }

  private synchronized @Nullable Runnable next(boolean isStarter) {
    if (starting && !isStarter) {
      return null;
    }
    starting = running < AT_ONCE && !waiting.isEmpty();
    running += starting ? 1 : 0;
    return starting ? waiting.removeFirst() : null;
  }
}
