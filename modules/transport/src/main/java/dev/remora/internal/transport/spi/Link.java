package dev.remora.internal.transport.spi;

import org.jspecify.annotations.Nullable;

/**
 * A connected queue pair, or its equivalent on another transport. No call but {@link #state} and
 * {@link #close} blocks, and the data path allocates nothing.
 *
 * <p>Each posted {@link Chunk} is reported exactly once, from {@link #progress} or {@link #close},
 * in any order. From then on the link touches neither that object nor its local memory. Fenced
 * chunks are reported in the order of their posts.
 */
public interface Link extends Carrier {
  /** The most bytes that one write or read may move. */
  long chunkBytes();

  default Abilities abilities() {
    return Abilities.PLAIN;
  }

  /** Lets any thread reach the peer's memory without a poller; null if the transport cannot. */
  default @Nullable DirectAccess direct() {
    return null;
  }

  /** Whether {@link #post} may be called. True on a healthy link with nothing outstanding. */
  boolean hasRoom();

  /** Queues a chunk, of zero bytes too, for the next {@link #progress}. */
  void post(Chunk chunk);

  /**
   * Sends all that was posted, with one doorbell, and reports what has finished. Takes about as
   * long as copying one chunk at the most.
   *
   * @return zero if nothing happened, so that the owner may back off
   */
  int progress(Completions completions);

  /** Whether the link has failed because the peer has refused a key, as a NIC's does. */
  default boolean wasRefused() {
    return false;
  }

  /** The connection's state in one word: the queue pair's (RTS, ERR) where there is one. */
  String state();

  /** Stops all traffic, reports all outstanding chunks, and frees the link. Never throws. */
  void close(Completions completions);
}
