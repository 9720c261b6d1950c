package dev.remora.internal.benchmarks.app;

import dev.remora.internal.benchmarks.pair.Operation;

/**
 * What the actors of a case send.
 *
 * @param size the bytes of each message
 * @param window the messages that each sender has in flight
 */
public record Traffic(Operation operation, int size, int window) {
  public static final int BUSY_ACTORS = 64;
  public static final int LEAST_BYTES = Payloads.HEADER_BYTES;

  /** Six cycles each, so about five microseconds at 3 GHz. */
  private static final int BUSY_STEPS = 2500;

  /** The senders on the first node, and the receivers on the second. */
  public int actors() {
    return operation == Operation.BUSY ? BUSY_ACTORS : 1;
  }

  /** Whether each message comes back. Otherwise a count acknowledges each batch. */
  boolean isEchoed() {
    return operation != Operation.ONE_WAY;
  }

  /** The messages that one reply answers. */
  int batch() {
    return isEchoed() ? 1 : Math.max(1, window / 4);
  }

  /** The length of the computation that an actor does for each message. */
  int steps() {
    return operation == Operation.BUSY ? BUSY_STEPS : 0;
  }
}
