package dev.remora.internal.transport;

/** Receives finished work. It never calls back into the link. */
@FunctionalInterface
public interface Completions {
  /**
   * Reports the end of one work.
   *
   * @param touched false only if it is certain that the work changed no byte and never will
   */
  void onWork(Work work, WorkStatus status, boolean touched);
}
