package dev.remora.internal.transport;

/** Which way bytes move, seen from the node that does the work. */
public enum Direction {
  /** From the local end to the remote end. */
  WRITE,
  /** From the remote end to the local end. */
  READ
}
