package dev.remora.internal.transport;

import java.util.OptionalInt;

/** Takes the messages of one sender. Any thread may call it, one at a time; it does not block. */
@FunctionalInterface
public interface Arrivals {
  /**
   * The receive, which the caller gives up, holds {@code length} bytes: none for a notification.
   */
  void onArrival(Receive receive, int length, OptionalInt immediate);
}
