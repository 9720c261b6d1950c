package dev.remora.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * A connected queue pair, or its like on another transport. It has one owner, no call blocks, and
 * the data path allocates nothing.
 *
 * <p>Each posted {@link Work} is reported exactly once, from {@link #progress} or {@link #close},
 * in any order. From then on the link touches neither that object nor its local memory. Sends run
 * in the order of their posts, and they and fenced work are reported in that order.
 *
 * <p>A link to an inbox gets sends and writes, and any other link all but sends. A send is done
 * when it is in a receive. It waits for one for as long as it takes, without spinning.
 */
public interface Link {
  /** The transport's name, as in {@link Device#transport()}. */
  String transport();

  /** The most bytes that one write or read may move. */
  long chunkBytes();

  default Abilities abilities() {
    return Abilities.PLAIN;
  }

  /** Whether {@link #post} may be called. True on a healthy link with nothing outstanding. */
  boolean hasRoom();

  /** Queues work, of zero bytes too, for the next {@link #progress}. */
  void post(Work work);

  /**
   * Sends all that was posted, with one doorbell, and reports what has finished. Takes about as
   * long as copying one megabyte at the most.
   *
   * @return zero if nothing happened, so that the owner may back off
   */
  int progress(Completions completions);

  /**
   * Asks for {@code wake} to be run, on any thread, when {@link #progress} has something to do. The
   * caller calls {@code progress} once more afterwards. Spurious wake-ups are allowed.
   */
  void arm(Runnable wake);

  /** Why the link can carry nothing more and must be closed, or null while it is healthy. */
  @Nullable String failure();

  /** The connection's state in one word: the queue pair's (RTS, ERR) where there is one. */
  String state();

  /** Stops all traffic, reports all outstanding work, and frees the link. Never throws. */
  void close(Completions completions);
}
