package dev.remora.internal.remoting.lane;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bytes that wait for all of a node's peers. Large and small messages are counted apart,
 * so that a huge message does not get the small ones behind it dropped. Thread-safe.
 */
public final class QueueBudget {
  /** Each peer may queue so many small bytes, whatever the slow peers have taken. */
  private static final long SMALL_FLOOR_BYTES = 1 << 20;

  private final long largeLimit;
  private final long smallLimit;
  private final AtomicLong allLarge = new AtomicLong();
  private final AtomicLong allSmall = new AtomicLong();

  public QueueBudget(long bytes) {
    largeLimit = bytes;
    smallLimit = bytes / 2;
  }

  public long used() {
    return allLarge.get() + allSmall.get();
  }

  Account newAccount() {
    return new Account();
  }

  /**
   * One peer's part. A peer may hold twice as much as is still free, so slow peers leave room for
   * others.
   */
  final class Account {
    private final AtomicLong large = new AtomicLong();
    private final AtomicLong small = new AtomicLong();

    /**
     * A message that is larger than a peer's share counts as that share, so that other peers keep
     * theirs.
     */
    long chargeFor(Entry entry) {
      return Math.min(entry.cost(), largeLimit / 3 * 2);
    }

    boolean hasRoomFor(Outgoing message) {
      if (!message.isLarge()) {
        return small.get() + message.cost()
            <= Math.max(SMALL_FLOOR_BYTES, 2 * (smallLimit - allSmall.get()));
      }
      long own = large.get();
      long free = largeLimit - allLarge.get();
      // Else a message that is larger than the budget could never be sent.
      return own == 0 ? free > 0 : own + message.cost() <= 2 * free;
    }

    void add(boolean isLarge, long bytes) {
      if (bytes != 0) {
        (isLarge ? large : small).addAndGet(bytes);
        (isLarge ? allLarge : allSmall).addAndGet(bytes);
      }
    }

    boolean isEmpty() {
      return small.get() == 0 && large.get() == 0;
    }
  }
}
