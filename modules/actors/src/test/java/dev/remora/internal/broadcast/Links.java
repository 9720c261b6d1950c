package dev.remora.internal.broadcast;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Simulated time, and hosts with a full-duplex link each. A host sends to its receivers in turn, a
 * piece at a time, and has only a few pieces on their way to each.
 */
final class Links {
  static final long LATENCY_NANOS = 50_000;
  private static final int PIECE_BYTES = 64 << 10;
  private static final int PIECES_IN_FLIGHT = 3;

  private record Event(long nanos, long order, Runnable action) {}

  private static final class Parcel {
    long unsent;
    Runnable onArrival;
  }

  private static final class Flow {
    Host to;
    final Deque<Parcel> parcels = new ArrayDeque<>();
    int inFlight;
    boolean listed;
  }

  final class Host {
    final long number = order++;
    double bytesPerNano;
    long receivedBytes;
    long sentBytes;
    private final Map<Host, Flow> flows = new HashMap<>();
    private final Deque<Flow> ready = new ArrayDeque<>();
    private long receivingUntil;
    private boolean sending;

    Host(double bytesPerNano) {
      this.bytesPerNano = bytesPerNano;
    }

    void send(Host to, long bytes, Runnable onArrival) {
      Flow flow = flows.computeIfAbsent(to, _ -> new Flow());
      flow.to = to;
      var parcel = new Parcel();
      parcel.unsent = bytes;
      parcel.onArrival = onArrival;
      flow.parcels.add(parcel);
      list(flow);
    }

    private void list(Flow flow) {
      if (!flow.listed && !flow.parcels.isEmpty() && flow.inFlight < PIECES_IN_FLIGHT) {
        flow.listed = true;
        ready.add(flow);
      }
      if (!sending && !ready.isEmpty()) {
        sendPiece(ready.remove());
      }
    }

    private void sendPiece(Flow flow) {
      Parcel parcel = flow.parcels.element();
      long bytes = Math.min(parcel.unsent, PIECE_BYTES);
      parcel.unsent -= bytes;
      boolean last = parcel.unsent == 0 && flow.parcels.remove(parcel);
      flow.listed = false;
      flow.inFlight++;
      sending = true;
      sentBytes += bytes;
      long sent = (long) (bytes / bytesPerNano);
      Host to = flow.to;
      to.receivedBytes += bytes;
      to.receivingUntil =
          Math.max(to.receivingUntil, now + LATENCY_NANOS) + (long) (bytes / to.bytesPerNano);
      after(
          sent,
          () -> {
            sending = false;
            list(flow);
          });
      after(
          Math.max(sent + LATENCY_NANOS, to.receivingUntil - now),
          () -> {
            flow.inFlight--;
            list(flow);
            if (last) {
              parcel.onArrival.run();
            }
          });
    }
  }

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          (one, other) ->
              one.nanos != other.nanos
                  ? Long.compare(one.nanos, other.nanos)
                  : Long.compare(one.order, other.order));
  private long now;
  private long order;

  long now() {
    return now;
  }

  void after(long nanos, Runnable action) {
    events.add(new Event(now + nanos, order++, action));
  }

  /** Fails if that takes ten simulated minutes, or nothing is left to happen. */
  void runUntil(BooleanSupplier condition) {
    long deadline = now + TimeUnit.MINUTES.toNanos(10);
    while (!condition.getAsBoolean()) {
      if (events.isEmpty() || now > deadline) {
        throw new AssertionError("the condition has not come true by " + Duration.ofNanos(now));
      }
      Event next = events.remove();
      now = next.nanos;
      next.action.run();
    }
  }

  void runFor(Duration time) {
    boolean[] over = {false};
    after(time.toNanos(), () -> over[0] = true);
    runUntil(() -> over[0]);
  }

  /** Runs until no timer is set and nothing is on its way. */
  void runDry() {
    runUntil(events::isEmpty);
  }
}
