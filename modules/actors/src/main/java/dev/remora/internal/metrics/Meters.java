package dev.remora.internal.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's meters in a registry. Thread-safe.
 *
 * <p>Counts are kept here and read by the registry, which costs an operation less than a call to
 * it. A registry that throws loses that meter, and nothing else.
 */
public final class Meters {
  private static final Logger LOG = LoggerFactory.getLogger(Meters.class);

  /** A histogram, if the user asks for one, would otherwise start at 1 ms. */
  private static final Duration FASTEST = Duration.ofNanos(1000);

  /** The tags of running nodes. Systems without remoting can have the same address. */
  private static final Set<String> TAKEN = ConcurrentHashMap.newKeySet();

  private final String address;
  private final List<Meter> added = new ArrayList<>();

  /** A registry refers to them weakly. */
  private final List<LongAdder> counts = new ArrayList<>();

  private @Nullable MeterRegistry registry;
  private volatile boolean warned;

  /** Without a registry, the meters count for nobody. */
  public Meters(@Nullable MeterRegistry registry, Address node) {
    this.registry = registry;
    String unique = node.hostPort();
    for (int n = 2; !TAKEN.add(unique); n++) {
      unique = node.hostPort() + "#" + n;
    }
    this.address = unique;
  }

  public void gauge(Metric metric, LongSupplier value, String... tagValues) {
    add(
        to ->
            Gauge.builder(metric.meterName, value::getAsLong)
                .description(metric.description)
                .baseUnit(metric.unit)
                .tags(tags(metric, tagValues))
                .register(to));
  }

  LongAdder counter(Metric metric, String... tagValues) {
    var count = new LongAdder();
    counter(metric, count, tagValues);
    return count;
  }

  /** Shows a count that the caller keeps. */
  public synchronized void counter(Metric metric, LongAdder count, String... tagValues) {
    counts.add(count);
    add(
        to ->
            FunctionCounter.builder(metric.meterName, count, LongAdder::doubleValue)
                .description(metric.description)
                .baseUnit(metric.unit)
                .tags(tags(metric, tagValues))
                .register(to));
  }

  /** Takes nanoseconds. */
  LongConsumer timer(Metric metric, String... tagValues) {
    Timer timer =
        add(
            to ->
                Timer.builder(metric.meterName)
                    .description(metric.description)
                    .minimumExpectedValue(FASTEST)
                    .tags(tags(metric, tagValues))
                    .register(to));
    return timer == null
        ? _ -> {}
        : nanos -> {
          try {
            timer.record(nanos, TimeUnit.NANOSECONDS);
          } catch (RuntimeException e) {
            warn(e);
          }
        };
  }

  /** Takes all meters out of the registry, so that it keeps no stopped node alive. */
  public synchronized void close() {
    if (registry != null) {
      added.forEach(registry::remove);
      registry = null;
    }
    TAKEN.remove(address);
  }

  private synchronized <T extends Meter> @Nullable T add(Function<MeterRegistry, T> register) {
    if (registry == null) {
      return null;
    }
    try {
      T meter = register.apply(registry);
      added.add(meter);
      return meter;
    } catch (RuntimeException e) {
      warn(e);
      return null;
    }
  }

  private Tags tags(Metric metric, String... values) {
    Tags tags = Tags.of("address", address);
    for (int i = 0; i < values.length; i++) {
      tags = tags.and(metric.tags.get(i), values[i]);
    }
    return tags;
  }

  private void warn(RuntimeException e) {
    if (!warned) {
      warned = true;
      LOG.warn("The meter registry has thrown, so some of Remora's metrics will be missing", e);
    }
  }
}
