package dev.remora.internal.remoting.lane;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one lane's messages, in order for each key. The poller delivers a small message itself.
 * A large one goes to another thread, and the later messages with its key follow it there. The
 * lane's poller makes all calls.
 */
final class Deliveries {
  private record Pending(long number, int key, CompletableFuture<?> done) {}

  private final Ingress ingress;
  private final Runnable wake;

  /** The messages that have gone to other threads, by their numbers. */
  private final Deque<Pending> pending = new ArrayDeque<>();

  private final Map<Integer, CompletableFuture<?>> lastByKey = new HashMap<>();
  private long received;

  Deliveries(Ingress ingress, Runnable wake) {
    this.ingress = ingress;
    this.wake = wake;
  }

  void add(Incoming message) {
    received++;
    CompletableFuture<?> before = pending.isEmpty() ? null : predecessorOf(message.key());
    CompletableFuture<?> recipient = ingress.awaitRecipient(message.recipient());
    if (before == null
        && recipient == null
        && message.payload().bytes().length <= Frame.LARGE_BYTES) {
      ingress.deliver(message);
      return;
    }
    CompletableFuture<?> done =
        allOf(Stream.concat(Stream.ofNullable(before), Stream.ofNullable(recipient)))
            .whenCompleteAsync((_, _) -> ingress.deliver(message), ingress.executor());
    var _ = done.whenComplete((_, _) -> wake.run());
    if (message.key() == Frame.ANY_KEY) {
      lastByKey.clear();
    }
    lastByKey.put(message.key(), done);
    pending.add(new Pending(received, message.key(), done));
  }

  /** Counts a message that is dropped. */
  void skip() {
    received++;
  }

  /** The number up to which all messages have been delivered. */
  long delivered() {
    while (!pending.isEmpty() && pending.element().done.isDone()) {
      Pending first = pending.remove();
      lastByKey.remove(first.key, first.done);
    }
    return pending.isEmpty() ? received : pending.element().number - 1;
  }

  /** Completes with the number of messages so far, once all of those have been delivered. */
  CompletableFuture<Long> whenDelivered() {
    long count = received;
    return allOf(lastByKey.values().stream()).handle((_, _) -> count);
  }

  private @Nullable CompletableFuture<?> predecessorOf(int key) {
    CompletableFuture<?> last =
        key == Frame.ANY_KEY
            ? allOf(lastByKey.values().stream())
            : lastByKey.getOrDefault(key, lastByKey.get(Frame.ANY_KEY));
    return last == null || last.isDone() ? null : last;
  }

  private static CompletableFuture<Void> allOf(Stream<? extends CompletableFuture<?>> stages) {
    return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new));
  }
}
