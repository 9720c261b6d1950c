package dev.remora.remoting.fault;

import dev.remora.remoting.Numbered;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Checks and counts what a node's recipients get. Thread-safe. */
final class Ledger {
  final LongAdder received = new LongAdder();
  final LongAdder bytes = new LongAdder();
  final LongAdder large = new LongAdder();
  final LongAdder huge = new LongAdder();
  final LongAdder lost = new LongAdder();

  private final Sizes sizes;
  private final Consumer<String> violations;
  private final Map<Long, Long> newest = new ConcurrentHashMap<>();

  Ledger(Sizes sizes, Consumer<String> violations) {
    this.sizes = sizes;
    this.violations = violations;
  }

  /** Returns whether the message directly follows the last of its stream. */
  boolean enter(Numbered message) {
    Long last = newest.put(message.stream(), message.number());
    if (message.size() != sizes.of(message.stream(), message.number())) {
      violations.accept("corrupt: " + message);
    }
    if (last != null && message.number() <= last) {
      violations.accept("duplicate or out of order: " + message + " after number " + last);
      return false;
    }
    long skipped = message.number() - (last == null ? 0 : last + 1);
    // What came before the first message may have gone to this node's predecessor.
    lost.add(last == null ? 0 : skipped);
    received.increment();
    bytes.add(message.size());
    large.add(message.size() > Sizes.LARGE ? 1 : 0);
    huge.add(message.size() > Sizes.HUGE ? 1 : 0);
    return skipped == 0;
  }
}
