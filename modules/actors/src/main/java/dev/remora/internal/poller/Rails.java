package dev.remora.internal.poller;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rails to a peer that has several, as transfers see them. Its peer actor keeps them.
 * Thread-safe.
 */
public final class Rails {
  private final List<Rail> all = new CopyOnWriteArrayList<>();
  private final TransferPath parking;
  private final Runnable startWatch;
  private final AtomicBoolean watched = new AtomicBoolean();
  private volatile boolean used;
  private volatile boolean held;

  /**
   * Starts with no rail.
   *
   * @param parking never connects; it keeps the deadlines of the transfers that no rail can take
   * @param startWatch runs, on a poller, when rails that nobody watches are used
   */
  public Rails(TransferPath parking, Runnable startWatch) {

    this.parking = parking;
    this.startWatch = startWatch;
  }

  public int count() {
    return all.size();
  }

  public TransferPath parking() {
    return parking;
  }

  /** Adds the rail with the next number. */
  public void add(Rail rail) {
    all.add(rail);
  }

  /** Whether a transfer must be parked, whichever path it would take. */
  public boolean isHeld() {
    return held;
  }

  public boolean isAnyUp() {
    return all.stream().anyMatch(Rail::isUp);
  }

  /**
   * Of the rails that are up and suit a transfer, the one on which it would end first, or null. A
   * rail on a slower transport only stands by.
   */
  public @Nullable Rail pick(long bytes, long nowNanos, Predicate<Rail> suits) {
    double bestSpeed = 0;
    for (Rail rail : all) {
      bestSpeed = Math.max(bestSpeed, rail.speed(nowNanos));
    }
    Rail best = null;
    double bestNanos = Double.MAX_VALUE;
    for (Rail rail : all) {
      double nanos = rail.nanosFor(bytes, bestSpeed > 0 ? bestSpeed : 1, nowNanos);
      boolean better =
          best == null
              || rail.rank() < best.rank()
              || (rail.rank() == best.rank() && nanos < bestNanos);
      if (better && rail.isUp() && suits.test(rail)) {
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
