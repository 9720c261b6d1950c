package dev.remora.internal.transport.os;

import java.time.Duration;

/**
 * Busy-waits for a bounded time. When that time is up, the caller arms a wake-up and sleeps. One
 * thread uses it at a time.
 */
public final class Spinner {
  private static final int SPINS_PER_YIELD = 32;

  private final long limitNanos;
  private long startNanos;
  private long spins;

  public Spinner(Duration limit) {
    limitNanos = limit.toNanos();
  }

  /** Starts the time anew, because the caller has found work. */
  public void reset() {
    spins = 0;
  }

  /** Waits for some nanoseconds, between looks at memory. Returns false once the time is up. */
  public boolean spin() {
    if (spins % SPINS_PER_YIELD != 0) {
      spins++;
      Thread.onSpinWait();
      return true;
    }
    return spins == 0 ? begin() : giveWay();
  }

  /** Offers the core to other threads, between system calls. Returns false once the time is up. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread that is waited for may need this core.
  public boolean giveWay() {
    if (spins == 0 ? !begin() : System.nanoTime() - startNanos >= limitNanos) {
      return false;
    }
    spins++;
    Thread.yield();
    return true;
  }

  private boolean begin() {
    if (limitNanos > 0) {
      startNanos = System.nanoTime();
      spins = 1;
    }
    return limitNanos > 0;
  }
}
