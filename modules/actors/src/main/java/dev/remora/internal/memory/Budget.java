package dev.remora.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.runtime.Clock;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts the bytes of all regions against {@code remora.limits.pinned-bytes}, by holder. Only the
 * {@link Regions} actor changes the counts, and any thread may read the totals.
 */
public final class Budget {
  private static final int NAMED = 3;

  private static final class Holder {
    final String name;
    long bytes;
    int regions;

    Holder(String name) {
      this.name = name;
    }

    @Override
    public String toString() {
      return "%d bytes in %d region%s from %s"
          .formatted(bytes, regions, regions == 1 ? "" : "s", name);
    }
  }

  private record Charge(Holder holder, long bytes, long sinceNanos) {
    String describe(long nowNanos) {
      long seconds = Duration.ofNanos(nowNanos - sinceNanos).toSeconds();
      return "%d bytes from %s, %d s ago".formatted(bytes, holder.name, seconds);
    }
  }

  private final long limit;
  private final Clock clock;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong regions = new AtomicLong();
  private final Map<String, Holder> holders = new HashMap<>();

  /** The oldest first. */
  private final Map<RegionState, Charge> charges = new LinkedHashMap<>();

  public Budget(long limit, Clock clock) {
    this.clock = clock;
    this.limit = limit;
  }

  void take(RegionState region, String holderName) {
    long size = region.size;
    if (size < 0) {
      throw new TransportException(Fault.INVALID, "a region cannot have " + size + " bytes");
    }
    if (size > limit - used()) {
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "a region of %d bytes does not fit: %d are in use of remora.limits.pinned-bytes = %d; release regions or raise the limit%s"
              .formatted(size, used(), limit, describeHolders()));
    }
    Holder holder = holders.computeIfAbsent(holderName, Holder::new);
    holder.bytes += size;
    holder.regions++;
    charges.put(region, new Charge(holder, size, clock.nanoTime()));
    used.addAndGet(size);
    regions.incrementAndGet();
  }

  void giveBack(RegionState region) {
    Holder holder = requireNonNull(charges.remove(region)).holder;
    holder.bytes -= region.size;
    if (--holder.regions == 0) {
      holders.remove(holder.name);
    }
    used.addAndGet(-region.size);
    regions.decrementAndGet();
  }

  public long used() {
    return used.get();
  }

  public long regions() {
    return regions.get();
  }

  private String describeHolders() {
    if (charges.isEmpty()) {
      return "";
    }
    Comparator<Holder> bySize = Comparator.comparingLong(holder -> holder.bytes);
    return ". The largest holders: %s. The oldest regions: %s"
        .formatted(
            firstFew(holders.values().stream().sorted(bySize.reversed())),
            firstFew(charges.values().stream().map(it -> it.describe(clock.nanoTime()))));
  }

  private static String firstFew(Stream<?> items) {
    return items.limit(NAMED).map(Object::toString).collect(Collectors.joining("; "));
  }
}
