package dev.remora.internal.poller;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The rails to a peer that has several, as transfers see them. Its peer actor keeps them.
 * Thread-safe.
 */
public final class Rails {
  private final List<Rail> all;
  private final TransferPath parking;
  private final Runnable startWatch;
  private final AtomicBoolean watched = new AtomicBoolean();
  private volatile boolean used;
  private volatile boolean held;

  /**
   * Takes the rails in the order of their numbers.
   *
   * @param parking never connects; it keeps the deadlines of the transfers that no rail can take
   * @param startWatch runs, on a poller, when rails that nobody watches are used
   */
  public Rails(List<Rail> all, TransferPath parking, Runnable startWatch) {
    this.all = all;
    this.parking = parking;
    this.startWatch = startWatch;
  }

  public int count() {
    return all.size();
  }

  public TransferPath parking() {
    return parking;
  }

  /** The rail on which a transfer would end first, or null if it must be parked. */
  public @Nullable Rail pick(long bytes, long nowNanos) {
    if (held) {
      return null;
    }
    double bestSpeed = 0;
    for (Rail rail : all) {
      bestSpeed = Math.max(bestSpeed, rail.speed(nowNanos));
    }
    Rail best = null;
    double bestNanos = Double.MAX_VALUE;
    for (Rail rail : all) {
      double nanos = rail.nanosFor(bytes, bestSpeed > 0 ? bestSpeed : 1, nowNanos);
      if (rail.isUp() && nanos < bestNanos) {
        best = rail;
        bestNanos = nanos;
      }
    }
    return best;
  }

  /** While a lost link can still land a write, no other rail may carry anything newer. */
  public void setHeld(boolean value) {
    held = value;
  }

  /** Whether any path to the peer has had work since the last call. */
  public boolean takeUse() {
    boolean was = used;
    used = false;
    return was;
  }

  /**
   * Returns false if the rails have just been used, and the watch must go on. Else the next use
   * starts it again.
   */
  public boolean tryStopWatch() {
    watched.set(false);
    return !used || watched.getAndSet(true);
  }

  void onUse() {
    if (!used) {
      used = true;
    }
    if (!watched.get() && !watched.getAndSet(true)) {
      startWatch.run();
    }
  }
}
