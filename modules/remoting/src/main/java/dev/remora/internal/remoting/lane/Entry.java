package dev.remora.internal.remoting.lane;

/** What waits in an {@link Outbox}. One thread at a time owns it. */
public abstract sealed class Entry permits Outgoing, Barrier {
  /** About what an entry takes on the heap beside its payload. */
  static final int OVERHEAD_BYTES = 128;

  /** Its place in its outbox's order. */
  long place;

  /** What its outbox has counted for it. */
  long charge;

  /** Whether it counts against the budget of large messages. */
  abstract boolean isLarge();

  /** About the bytes that it keeps on the heap, without its original message. */
  abstract long cost();
}
