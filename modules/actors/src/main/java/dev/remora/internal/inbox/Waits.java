package dev.remora.internal.inbox;

import static dev.remora.internal.value.Values.VALUES;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Alarm;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.Failures;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@code awaitArrivals} of one inbox. They live inside its actor; only the count does not. */
final class Waits {
  /** An operation that has entered the gate. */
  record Wait(RdmaOp op, long total, long deadlineNanos, Consumer<RdmaResult> onResult) {}

  private record Place(long total, long number) {}

  private record Pending(Wait request, Alarm alarm) {}

  final Gate gate;

  private final Mailbox mailbox;
  private final AtomicLong arrivals = new AtomicLong();

  /** The count at which the actor must look. */
  private final AtomicLong lowestTotal = new AtomicLong(Long.MAX_VALUE);

  private final NavigableMap<Place, Pending> pending =
      new TreeMap<>(Comparator.comparingLong(Place::total).thenComparingLong(Place::number));
  private long lastNumber;
  private @Nullable TransportException ended;

  Waits(Mailbox mailbox, int limit) {
    this.mailbox = mailbox;
    gate = new Gate(limit);
  }

  /** Any thread may call it. */
  void onArrival() {
    long count = arrivals.incrementAndGet();
    long lowest = lowestTotal.get();
    if (count >= lowest && lowestTotal.compareAndSet(lowest, Long.MAX_VALUE)) {
      mailbox.execute(this::settle);
    }
  }

  void add(Wait wait) {
    Place place = new Place(wait.total, ++lastNumber);
    Alarm alarm = new Alarm();
    pending.put(place, new Pending(wait, alarm));
    settle();
    if (pending.containsKey(place)) {
      alarm.start(
          mailbox,
          Duration.ofNanos(Math.max(0, wait.deadlineNanos - System.nanoTime())),
          () ->
              end(
                  place,
                  Failures.of(
                      wait.op,
                      Fault.TIMEOUT,
                      false,
                      "its time ran out after " + arrivals.get() + " arrivals")));
    }
  }

  /** Fails the waits whose total has not been reached, and all such that are still to come. */
  void close(TransportException why) {
    ended = why;
    gate.close();
    settle();
  }

  private void settle() {
    for (var first = pending.firstEntry(); first != null; first = pending.firstEntry()) {
      Wait wait = first.getValue().request;
      // Set before the count is read, so that an arrival is seen here or sees this.
      lowestTotal.set(wait.total);
      if (arrivals.get() >= wait.total) {
        end(first.getKey(), VALUES.completed(wait.op.tag(), 0, "local"));
      } else if (ended != null) {
        end(first.getKey(), Failures.refused(wait.op, ended));
      } else {
        return;
      }
    }
    lowestTotal.set(Long.MAX_VALUE);
  }

  private void end(Place place, RdmaResult result) {
    Pending done = requireNonNull(pending.remove(place));
    done.alarm.cancel();
    gate.leave();
    done.request.onResult.accept(result);
  }
}
