package dev.remora.internal.verbs;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Wakes one sleeping owner, when told to or at a time. */
final class Alarm implements Runnable {
  private final AtomicReference<@Nullable Runnable> wake = new AtomicReference<>();
  private volatile boolean timerRuns;
  private long timerEnd;

  /** The next ring, and only that one, runs {@code newWake}. */
  void arm(Runnable newWake) {
    wake.set(newWake);
  }

  /** Rings. Any thread may call it. */
  @Override
  public void run() {
    Runnable armed = wake.getAndSet(null);
    if (armed != null) {
      armed.run();
    }
  }

  /** Rings by a {@link System#nanoTime()}. After any ring, the owner must ask again. */
  void ringBy(long time) {
    if (!timerRuns || time - timerEnd < 0) {
      timerRuns = true;
      timerEnd = time;
      CompletableFuture.delayedExecutor(
              time - System.nanoTime(), TimeUnit.NANOSECONDS, Runnable::run)
          .execute(this::onTimer);
    }
  }

  private void onTimer() {
    timerRuns = false;
    run();
  }
}
