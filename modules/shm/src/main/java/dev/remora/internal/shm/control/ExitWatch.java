package dev.remora.internal.shm.control;

/**
 * Wakes an idle link when its peer's process may have exited. The link's mappings keep all of a
 * dead peer's shared memory in RAM until the link is closed. It has one owner; {@link #onExit} is
 * the {@link Waiter}'s.
 */
public final class ExitWatch {
  private final Runnable onClose;
  private volatile Runnable wake = () -> {};

  ExitWatch(Runnable onClose) {
    this.onClose = onClose;
  }

  public void setWake(Runnable newWake) {
    wake = newWake;
  }

  /** Called once, and last. */
  public void close() {
    onClose.run();
  }

  void onExit() {
    wake.run();
  }
}
