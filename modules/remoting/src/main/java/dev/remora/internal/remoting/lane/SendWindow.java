package dev.remora.internal.remoting.lane;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/**
 * The messages that a lane has started and its peer has not acknowledged. It bounds them, and so
 * the memory that the peer needs.
 */
final class SendWindow {
  private static final long SMALL_BYTES = 16 << 20;

  /** The largest message does not count, so that it leaves room for others whatever its size. */
  private static final long LARGE_BYTES = 64 << 20;

  private final Outbox outbox;

  /** The messages that have been written whole, in the order of their numbers. */
  private final Deque<Outgoing> written = new ArrayDeque<>();

  private final List<Outgoing> large = new ArrayList<>();
  private long smallCost;
  private long largeCost;
  private long largestCost;
  private long acknowledged;

  SendWindow(Outbox outbox) {
    this.outbox = outbox;
  }

  /** Returns false if the message must wait for an acknowledgement. */
  boolean tryEnter(Outgoing message) {
    long cost = message.cost();
    if (!message.isLarge()) {
      boolean fits = smallCost + cost <= SMALL_BYTES;
      smallCost += fits ? cost : 0;
      return fits;
    }
    if (largeCost + cost - Math.max(largestCost, cost) > LARGE_BYTES) {
      return false;
    }
    large.add(message);
    largeCost += cost;
    largestCost = Math.max(largestCost, cost);
    return true;
  }

  void onWritten(Outgoing message) {
    written.add(message);
  }

  /** Releases the messages up to that number. Returns false if no such message was written. */
  boolean tryAcknowledge(long number) {
    if (number < acknowledged || number - acknowledged > written.size()) {
      return false;
    }
    long smallFreed = 0;
    long largeFreed = 0;
    for (; acknowledged < number; acknowledged++) {
      Outgoing message = written.remove();
      if (message.isLarge()) {
        large.remove(message);
        largeCost -= message.cost();
        largeFreed += message.charge;
      } else {
        smallCost -= message.cost();
        smallFreed += message.charge;
      }
    }
    if (largeFreed > 0) {
      largestCost = large.stream().mapToLong(Outgoing::cost).max().orElse(0);
    }

    outbox.release(smallFreed, largeFreed);
    return true;
  }

  boolean isEmpty() {
    return smallCost == 0 && largeCost == 0;
  }

  long acknowledged() {
    return acknowledged;
  }

  Collection<Outgoing> written() {
    return written;
  }
}
