package dev.remora.internal.remoting.codec;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.metrics.Meters;
import dev.remora.internal.metrics.Metric;
import dev.remora.internal.remoting.lane.QueueBudget;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts a node's actor messages, also before it has a registry. Thread-safe. */
public final class RemotingMeters {
  public static final String ARTERY = "artery";

  /** Why a message was dropped. */
  public enum Loss {
    TOO_LARGE,
    QUEUE_FULL,
    UNREACHABLE,
    IN_DOUBT,
    SERIALIZATION
  }

  private final Map<String, LongAdder> messages = new HashMap<>();
  private final Map<String, LongAdder> peers = new HashMap<>();
  private final Map<Loss, LongAdder> dropped = new EnumMap<>(Loss.class);

  public RemotingMeters() {
    for (String transport : List.of("shm", "verbs", "tcp", ARTERY)) {
      messages.put(transport, new LongAdder());
      peers.put(transport, new LongAdder());
    }
    for (Loss loss : Loss.values()) {
      dropped.put(loss, new LongAdder());
    }
  }

  public void register(Meters meters, QueueBudget budget) {
    messages.forEach(
        (transport, count) -> meters.counter(Metric.REMOTING_MESSAGES, count, transport));
    peers.forEach((transport, count) -> meters.gauge(Metric.REMOTING_PEERS, count::sum, transport));
    dropped.forEach(
        (loss, count) ->
            meters.counter(Metric.REMOTING_DROPPED, count, loss.name().toLowerCase(Locale.ROOT)));
    meters.gauge(Metric.REMOTING_QUEUED, budget::used);
  }

  public void onSent(String transport) {
    requireNonNull(messages.get(transport)).increment();
  }

  /** A peer's messages go another way now. Null stands for no way. */
  public void onRerouted(@Nullable String from, @Nullable String to) {
    if (from != null) {
      requireNonNull(peers.get(from)).decrement();
    }
    if (to != null) {
      requireNonNull(peers.get(to)).increment();
    }
  }

  public void onInDoubt(int count) {
    requireNonNull(dropped.get(Loss.IN_DOUBT)).add(count);
  }

  void onDropped(Loss loss) {
    requireNonNull(dropped.get(loss)).increment();
  }
}
