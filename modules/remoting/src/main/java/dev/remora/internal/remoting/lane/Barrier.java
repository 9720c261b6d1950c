package dev.remora.internal.remoting.lane;

/**
 * An action that runs once all earlier messages have been delivered, dropped or given to Artery.
 */
public final class Barrier extends Entry {
  private final Runnable action;

  /** The action does not block, and runs on any thread. */
  public Barrier(Runnable action) {
    this.action = action;
  }

  public void run() {
    action.run();
  }

  @Override
  boolean isLarge() {
    return false;
  }

  @Override
  long cost() {
    return OVERHEAD_BYTES;
  }
}
