package dev.remora.internal.verbs;

import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * How many of an inbox's receives its NIC may hold, while senders on other transports want them
 * too.
 *
 * <p>A sender that found no receive tries again only after a pause, and the receiving CPU never
 * learns of it. So the NIC gives up all but one on demand, and its last one only when that has lain
 * there for a turn, which outlasts the pause. If nobody used it, the others then get a turn without
 * the NIC. What the NIC gave up it does not take again, until its own senders show a need or the
 * others have been content for a while. Nothing is timed while nobody competes.
 */
final class Ration {
  /** What a turn lasts beyond two pauses. Soft-RoCE rounds them up to its kernel's ticks. */
  private static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final int CONTENT_TURNS = 10;

  private final int capacity;
  private final long turnNanos;
  private final LongSupplier clock;
  private final LongConsumer wakeAt;
  private int limit;
  private long turnEnd;
  private long yieldedAt;
  private boolean resting;

  /** {@code wakeAt} gets the times, on {@code clock}, at which an answer is going to change. */
  Ration(int capacity, int minRnrTimer, LongSupplier clock, LongConsumer wakeAt) {
    this.capacity = capacity;
    this.clock = clock;
    this.wakeAt = wakeAt;
    turnNanos = 2 * pauseNanos(minRnrTimer) + SLACK_NANOS;
    limit = capacity;
  }

  /** From 2 on, the codes stand for 20, 30, 40, 60, 80 microseconds and so on. Zero is the last. */
  static long pauseNanos(int minRnrTimer) {
    int code = minRnrTimer == 0 ? 32 : minRnrTimer;
    return (code % 2 == 0 || code == 1 ? 10_000L : 15_000L) << (code / 2);
  }

  /** The most receives that the NIC may hold now. */
  int limit() {
    if (resting && !hasPassed(yieldedAt + turnNanos)) {
      return 0;
    }
    resting = false;
    if (limit < capacity && hasPassed(yieldedAt + CONTENT_TURNS * turnNanos)) {
      limit = capacity;
    }
    return limit;
  }

  /** Whether the NIC must give up one of those that it holds, as another sender waits. */
  boolean mustYield(int held) {
    return held > 1 || (held == 1 && hasPassed(turnEnd));
  }

  /** The NIC held none, and has been given one. */
  void onFirstHeld() {
    turnEnd = clock.getAsLong() + turnNanos;
  }

  void onYielded(int stillHeld) {
    limit = Math.max(1, stillHeld);
    resting = stillHeld == 0;
    yieldedAt = clock.getAsLong();
  }

  void onArrival() {
    limit = Math.min(limit + 1, capacity);
  }

  void onNewSender() {
    limit = capacity;
    resting = false;
  }

  private boolean hasPassed(long time) {
    boolean passed = clock.getAsLong() - time >= 0;
    if (!passed) {
      wakeAt.accept(time);
    }
    return passed;
  }
}
