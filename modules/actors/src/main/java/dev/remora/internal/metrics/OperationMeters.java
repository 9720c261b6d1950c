package dev.remora.internal.metrics;

import static dev.remora.RdmaInternals.actionOf;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Clock;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the operations that are submitted on this node, wherever they run. Thread-safe. */
public final class OperationMeters {
  /** A result from another node may name any transport, and all the unknown ones share the last. */
  private static final List<String> TRANSPORTS =
      List.of("shm", "verbs", "tcp", "local", "mixed", "other");

  /** In place of the start time of an operation that is not in the latency sample. */
  private static final long NOT_TIMED = Long.MIN_VALUE;

  private record Series(LongAdder operations, LongAdder bytes, LongConsumer latency) {}

  private final Meters meters;
  private final Clock clock;
  private final OfKind[] kinds;
  private final Map<RdmaResult.Reason, LongAdder> failures = new EnumMap<>(RdmaResult.Reason.class);
  private final LongAdder queued = new LongAdder();
  private final LongAdder ended = new LongAdder();

  public OperationMeters(Meters meters, Clock clock) {
    this.meters = meters;
    this.clock = clock;
    kinds = Stream.of(Kind.values()).map(OfKind::new).toArray(OfKind[]::new);
    for (RdmaResult.Reason reason : RdmaResult.Reason.values()) {
      failures.put(reason, meters.counter(Metric.FAILURES, label(reason)));
    }
    // The ends are read first, so it is never negative.
    meters.gauge(Metric.IN_FLIGHT, () -> -ended.sum() + queued.sum());
  }

  @SuppressWarnings("EnumOrdinal") // As an EnumMap would, without its checks.
  public OfKind kindOf(RdmaOp op) {
    return kinds[Kind.of(actionOf(op)).ordinal()];
  }

  /**
   * Counts a queued operation in. Its result must go to the returned consumer, which passes it on.
   */
  public Consumer<RdmaResult> begin(RdmaOp op, long nowNanos, Consumer<RdmaResult> onResult) {
    return begin(kindOf(op), nowNanos, onResult);
  }

  /** As {@link #begin}, for a fetch. */
  @SuppressWarnings("EnumOrdinal") // As an EnumMap would, without its checks.
  public Consumer<RdmaResult> beginFetch(long nowNanos, Consumer<RdmaResult> onResult) {
    return begin(kinds[Kind.FETCH.ordinal()], nowNanos, onResult);
  }

  private Consumer<RdmaResult> begin(OfKind kind, long nowNanos, Consumer<RdmaResult> onResult) {
    long startNanos = kind.sampler.takes(nowNanos) ? nowNanos : NOT_TIMED;
    queued.increment();
    return result -> {
      ended.increment();
      kind.count(result, startNanos);
      onResult.accept(result);
    };
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /**
   * The meters of one kind of operation. A series is made when it is first needed, since a program
   * uses few.
   */
  public final class OfKind {
    private final Sampler sampler = new Sampler(clock.nanoTime());
    private final String operation;
    private final AtomicReferenceArray<@Nullable Series> byTransport =
        new AtomicReferenceArray<>(TRANSPORTS.size());

    private OfKind(Kind kind) {
      operation = label(kind);
    }

    /**
     * What to give {@link #count}. It reads the clock only for an operation that is in the sample.
     */
    public long startTimer() {
      if (sampler.skips()) {
        return NOT_TIMED;
      }
      long now = clock.nanoTime();
      return sampler.takes(now) ? now : NOT_TIMED;
    }

    public void count(RdmaResult result, long startNanos) {
      if (result instanceof RdmaResult.Completed completed) {
        Series series = over(completed.transport());
        series.bytes.add(completed.bytes());
        series.operations.increment();
        if (startNanos != NOT_TIMED) {
          series.latency.accept(clock.nanoTime() - startNanos);
        }
      } else {
        requireNonNull(failures.get(((RdmaResult.Failed) result).reason())).increment();
      }
    }

    private Series over(String transport) {
      int known = TRANSPORTS.indexOf(transport);
      int index = known < 0 ? TRANSPORTS.size() - 1 : known;
      Series series = byTransport.get(index);
      return series != null ? series : make(index);
    }

    private synchronized Series make(int index) {
      Series series = byTransport.get(index);
      if (series == null) {
        String transport = TRANSPORTS.get(index);
        series =
            new Series(
                meters.counter(Metric.OPERATIONS, operation, transport),
                meters.counter(Metric.BYTES, operation, transport),
                meters.timer(Metric.LATENCY, operation, transport));
        byTransport.set(index, series);
      }
      return series;
    }
  }
}
