package dev.remora.internal.transport.os;

/** What is done to a device's threads. */
public final class Threads {
  private Threads() {}

  /** Waits for a thread's end, and keeps an interrupt for later. */
  public static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
