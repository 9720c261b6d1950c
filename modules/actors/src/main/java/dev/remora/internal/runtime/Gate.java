package dev.remora.internal.runtime;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the operations on their way to or inside an actor. It bounds them, and it tells a closing
 * actor when no more can be in its mailbox. Thread-safe.
 */
public final class Gate {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final AtomicInteger state = new AtomicInteger();
  private final int limit;

  public Gate(int limit) {
    this.limit = limit;
  }

  /** False if the gate is full or closed. */
  public boolean tryEnter() {
    return tryEnter(1);
  }

  /** For several operations at once. */
  public boolean tryEnter(int count) {
    for (int seen = state.get(); seen >= 0 && seen <= limit - count; seen = state.get()) {
      if (state.compareAndSet(seen, seen + count)) {
        return true;
      }
    }
    return false;
  }

  public void leave() {
    leave(1);
  }

  public void leave(int count) {
    state.addAndGet(-count);
  }

  public int inside() {
    return state.get() & ~CLOSED;
  }

  public void close() {
    state.updateAndGet(seen -> seen | CLOSED);
  }

  public boolean closeIfEmpty() {
    return state.compareAndSet(0, CLOSED);
  }

  public boolean isClosed() {
    return state.get() < 0;
  }
}
