package dev.remora.internal.transport.message;

import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** Takes one sender's messages to one inbox's receiver. It does not block. */
@FunctionalInterface
public interface Arrivals {
  /**
   * Takes over a receive that holds {@code length} bytes.
   *
   * @return completes, on any thread, when the message is where its receiver will read it; or fails
   *     if it is lost
   */
  CompletableFuture<?> onArrival(Receive receive, int length, OptionalInt immediate);
}
