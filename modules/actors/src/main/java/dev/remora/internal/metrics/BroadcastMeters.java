package dev.remora.internal.metrics;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a node's fetches and broadcasts do. One thread at a time counts. */
public final class BroadcastMeters {
  private final Meters meters;
  private final Map<String, LongAdder> received = new HashMap<>();
  private final Map<String, LongAdder> skips = new HashMap<>();
  private final LongAdder copies = new LongAdder();

  public BroadcastMeters(Meters meters) {
    this.meters = meters;
    meters.gauge(Metric.BROADCAST_COPIES, copies::sum);
  }

  public void onReceived(String transport, long bytes) {
    received
        .computeIfAbsent(transport, it -> meters.counter(Metric.BROADCAST_RECEIVED, it))
        .add(bytes);
  }

  public void onSkip(String reason) {
    skips.computeIfAbsent(reason, it -> meters.counter(Metric.BROADCAST_SKIPS, it)).increment();
  }

  public void addCopies(int change) {
    copies.add(change);
  }
}
