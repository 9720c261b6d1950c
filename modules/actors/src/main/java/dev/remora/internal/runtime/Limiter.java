package dev.remora.internal.runtime;

import java.util.concurrent.atomic.AtomicInteger;

/** A counter with a bound, which can be closed. Thread-safe. */
public final class Limiter {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final AtomicInteger state = new AtomicInteger();
  private final int limit;

  public Limiter(int limit) {
    this.limit = limit;
  }

  /** Returns false if the limiter is full or closed. */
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

  public boolean isClosed() {
    return state.get() < 0;
  }
}
