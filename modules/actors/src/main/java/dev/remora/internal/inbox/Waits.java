package dev.remora.internal.inbox;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.RequestQueue;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * The {@code awaitArrivals} of one inbox. They live inside the {@link Inboxes} actor; only the
 * count does not.
 */
final class Waits {

  /** An operation that has been counted against the limiter. */
  record Wait(RdmaOp op, long total, long deadlineNanos, Consumer<RdmaResult> onResult) {}

  record Place(long total, long number) {}

  private record Pending(Wait request, Cancellable timer) {}

  final Limiter limiter;
  private final RequestQueue<Wait> requests = new RequestQueue<>();
  private final Clock clock;
  private final ActorRef<Inboxes.Command> actor;
  private final AtomicLong arrivals = new AtomicLong();

  /** The count at which the actor must look. */
  private final AtomicLong lowestTotal = new AtomicLong(Long.MAX_VALUE);

  private final NavigableMap<Place, Pending> pending =
      new TreeMap<>(Comparator.comparingLong(Place::total).thenComparingLong(Place::number));
  private long lastNumber;
  private @Nullable TransportException ended;

  Waits(Clock clock, ActorRef<Inboxes.Command> actor, int limit) {
    this.clock = clock;
    this.actor = actor;
    limiter = new Limiter(limit);
  }

  /** Any thread may call it. */
  void onArrival() {
    long count = arrivals.incrementAndGet();
    long lowest = lowestTotal.get();
    if (count >= lowest && lowestTotal.compareAndSet(lowest, Long.MAX_VALUE)) {
      actor.tell(new Inboxes.TotalReached(this));
    }
  }

  /** Any thread may call it. */
  void request(Wait wait) {
    requests.add(wait);
    actor.tell(new Inboxes.WaitRequested(this));
  }

  void onRequested() {
    requests.takeOne(this::add);
  }

  private void add(Wait wait) {
    keep(new Place(wait.total, ++lastNumber), wait);
    settle();
  }

  void onTimer(Place place) {
    settle();
    Pending due = pending.get(place);
    if (due != null && due.request.deadlineNanos - clock.nanoTime() > 0) {
      keep(place, due.request);
    } else if (due != null) {
      end(
          place,
          Failures.of(
              due.request.op,
              Fault.TIMEOUT,
              false,
              "its time ran out after " + arrivals.get() + " arrivals"));
    }
  }

  /** Fails the waits whose total has not been reached, and all such that are still to come. */
  void close(TransportException why) {
    ended = why;
    requests.close(
        wait -> {
          limiter.leave();
          wait.onResult.accept(
              arrivals.get() >= wait.total ? completed(wait) : Failures.refused(wait.op, why));
        });
    settle();
  }

  /** Ends the waits whose total has been reached. */
  void settle() {
    for (var first = pending.firstEntry(); first != null; first = pending.firstEntry()) {
      Wait wait = first.getValue().request;
      // Set before the count is read, so that an arrival is seen here or sees this.
      lowestTotal.set(wait.total);
      if (arrivals.get() >= wait.total) {
        end(first.getKey(), completed(wait));
      } else if (ended != null) {
        end(first.getKey(), Failures.refused(wait.op, ended));
      } else {
        return;
      }
    }
    lowestTotal.set(Long.MAX_VALUE);
  }

  private void keep(Place place, Wait wait) {
    Duration delay = Clock.timerDelay(wait.deadlineNanos - clock.nanoTime());
    pending.put(
        place,
        new Pending(
            wait, clock.schedule(delay, () -> actor.tell(new Inboxes.WaitDue(this, place)))));
  }

  private void end(Place place, RdmaResult result) {
    Pending done = requireNonNull(pending.remove(place));
    done.timer.cancel();
    limiter.leave();
    done.request.onResult.accept(result);
  }

  private static RdmaResult completed(Wait wait) {
    return RdmaInternals.completed(wait.op.tag(), 0, "local");
  }
}
