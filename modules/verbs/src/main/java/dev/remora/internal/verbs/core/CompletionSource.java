package dev.remora.internal.verbs.core;

/**
 * A completion queue that is read through libibverbs or straight from its ring. Statuses are those
 * of verbs.
 */
public interface CompletionSource {
  /** Takes some completions, which stay readable until the next call. Negative on failure. */
  int poll();

  long requestId(int index);

  int status(int index);

  String describe(int index);

  /** Asks for one event on the channel, for the next completion to arrive. Returns the error. */
  int requestEvent();

  /** An event has been taken from the channel. */
  default void onEvent() {}
}
