package dev.remora.internal.verbs.core;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Native calls that other threads leave to a device's owner. */
public final class OwnerTasks {
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
  private volatile @Nullable Runnable wakeOwner;

  /** Has {@code wake} run, on any thread, whenever {@link #runPending} has work. */
  public void watch(Runnable wake) {
    wakeOwner = wake;
  }

  boolean isWatched() {
    return wakeOwner != null;
  }

  /** Any thread may call it. */
  public void submit(Runnable task) {
    tasks.add(task);
    Runnable wake = wakeOwner;
    if (wake != null) {
      wake.run();
    }
  }

  public void runPending() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
  }

  /** Waits for one task, and runs it. */
  void runNext() throws InterruptedException {
    tasks.take().run();
  }
}
