package dev.remora.internal.tcp.io;

import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * Finds the one socket that all recent requests came on, and takes it out of the selector so that
 * the spinning reactor can read it directly. That saves a system call for each request, and the
 * kernel's notification for each packet. Only the reactor's thread calls it.
 */
final class BusySocket {
  /**
   * Leaving the selector and coming back costs two system calls, which this many requests repay.
   */
  private static final int TURNS_IN_A_ROW = 16;

  private @Nullable SelectionKey last;
  private int turns;
  private boolean polled;

  /** The socket that the selector does not watch, and that the reactor must poll; or null. */
  @Nullable SelectionKey polled() {
    return polled ? last : null;
  }

  /** Counts a turn in which requests were served. */
  void onRequests(SelectionKey key) {
    if (!key.equals(last)) {
      release();
      last = key;
    }
    turns = Math.min(turns + 1, TURNS_IN_A_ROW);
  }

  /** Waits for these events on any served socket, by polling or with the selector. */
  void await(SelectionKey key, int interest) {
    if (key.equals(last)) {
      polled = turns == TURNS_IN_A_ROW && interest == SelectionKey.OP_READ;
    }
    key.interestOps(key.equals(polled()) ? 0 : interest);
  }

  /** Gives the polled socket back to the selector. The reactor calls it before it sleeps. */
  void release() {
    SelectionKey key = polled();
    if (key != null && key.isValid()) {
      key.interestOps(SelectionKey.OP_READ);
    }
    last = null;
    turns = 0;
    polled = false;
  }
}
