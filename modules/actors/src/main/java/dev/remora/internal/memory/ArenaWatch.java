package dev.remora.internal.memory;

import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.memory.CloseActions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/**
 * Keeps the close of a user's arena from freeing memory that a peer or a NIC can still reach.
 *
 * <p>An arena runs its close actions newest first, on the closing thread, and freeing a segment is
 * one of them. An action that is added at a segment's registration therefore runs before that
 * segment is freed, and waits there until no device serves the arena's regions. All nodes of the
 * JVM share an arena's watch. Thread-safe.
 */
final class ArenaWatch {
  /**
   * No value refers to its key once the regions are released, so automatic arenas are collected.
   */
  private static final Map<MemorySegment.Scope, ArenaWatch> WATCHES =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** For each region, the action that takes it away from the devices. */
  private final Map<RegionState, Runnable> regions = new HashMap<>();

  /** The address ranges, start to end, that are freed only after one of our close actions. */
  private final NavigableMap<Long, Long> covered = new TreeMap<>();

  private ArenaWatch() {}

  /**
   * Watches a region's arena until its release. {@code cutOff} may be run on any thread, more than
   * once, and must lead to {@link RegionState#unreachable}. Throws if the arena is closed.
   */
  static void add(MemorySegment segment, RegionState region, Runnable cutOff) {
    if (segment.byteSize() > 0 && !segment.scope().equals(Arena.global().scope())) {
      WATCHES
          .computeIfAbsent(segment.scope(), _ -> new ArenaWatch())
          .watch(segment, region, cutOff);
    }
  }

  /**
   * Takes an arena's regions away from the devices ahead of its close, so that the close does not
   * block one of Remora's threads.
   */
  static CompletableFuture<Done> cutOff(MemorySegment.Scope scope) {
    ArenaWatch watch = WATCHES.get(scope);
    return watch == null ? Stages.done() : watch.cutOffAll();
  }

  private synchronized void watch(MemorySegment segment, RegionState region, Runnable cutOff) {
    long start = segment.address();
    long end = start + segment.byteSize();
    // A close action cannot be removed, so each range gets only one.
    Map.Entry<Long, Long> below = covered.lowerEntry(end);
    if (below == null || below.getValue() <= start) {
      addCloseAction(segment);
    }
    // A close that begins after this check finds the region, because its action needs this lock.
    Segments.checkRegistrable(segment);
    cover(start, end);
    regions.put(region, cutOff);
    var _ = region.unreachable.thenRun(() -> forget(region));
  }

  private void addCloseAction(MemorySegment segment) {
    try {
      CloseActions.add(segment, () -> cutOffAll().join());
    } catch (IllegalStateException closed) {
      throw Segments.refusal(segment, "has been closed or released");
    } catch (IllegalCallerException noNativeAccess) {
      // Then tcp is the only transport, and the JDK checks each of its accesses.
    }
  }

  private void cover(long start, long end) {
    long from = start;
    long to = end;
    for (var range = covered.floorEntry(to);
        range != null && range.getValue() >= from;
        range = covered.floorEntry(to)) {
      from = Math.min(from, range.getKey());
      to = Math.max(to, range.getValue());
      covered.remove(range.getKey());
    }
    covered.put(from, to);
  }

  private synchronized CompletableFuture<Done> cutOffAll() {
    regions.values().forEach(Runnable::run);
    return Stages.all(regions.keySet().stream().map(region -> region.unreachable).toList());
  }

  private synchronized void forget(RegionState region) {
    regions.remove(region);
  }
}
