package dev.remora.internal.shm;

/** What is done to the device's threads. */
final class Threads {
  private Threads() {}

  /** Waits for a thread's end, and keeps an interrupt for later. */
  static void join(Thread thread) {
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
