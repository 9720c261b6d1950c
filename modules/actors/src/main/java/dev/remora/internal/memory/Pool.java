package dev.remora.internal.memory;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps idle regions for heap transfers and staging. Their own handles never leave the node, and
 * they are not zeroed, so only what was just written may be granted to a peer. Thread-safe.
 */
public final class Pool {
  private static final long SMALLEST_BYTES = 4096;

  private final long maxIdleBytes;

  /** Least recently used first. */
  private final SequencedSet<Region> idle = new LinkedHashSet<>();

  private final Map<Long, SequencedSet<Region>> bySize = new HashMap<>();
  private long idleBytes;

  public Pool(long maxIdleBytes) {
    this.maxIdleBytes = maxIdleBytes;
  }

  /**
   * The size of the region for so many bytes. A region that is too large to keep is not rounded up.
   */
  long sizeFor(long bytes) {
    return classOf(bytes) <= maxIdleBytes ? classOf(bytes) : bytes;
  }

  /** Four sizes for each doubling, so a quarter is wasted at the most. */
  private static long classOf(long bytes) {
    long step = Math.max(SMALLEST_BYTES, Long.highestOneBit(bytes) / 4);
    return Math.max(1, Math.ceilDiv(bytes, step)) * step;
  }

  /** The region of that size that was used last, and so may still be in a cache. */
  synchronized @Nullable Region take(long size) {
    SequencedSet<Region> alike = bySize.get(size);
    return alike == null || alike.isEmpty() ? null : remove(alike.getLast());
  }

  /** Takes back a region that no operation or grant uses any more. */
  synchronized void giveBack(Region region) {
    long size = region.segment().byteSize();
    if (size > maxIdleBytes || size != classOf(size)) {
      var _ = region.release();
      return;
    }
    idle.add(region);
    bySize.computeIfAbsent(size, _ -> new LinkedHashSet<>()).add(region);
    idleBytes += size;
    while (idleBytes > maxIdleBytes) {
      var _ = remove(idle.getFirst()).release();
    }
  }

  /** Gives up all regions, for the caller to release. */
  synchronized List<RegionState> drain() {
    return List.copyOf(idle).stream().map(region -> remove(region).state()).toList();
  }

  public synchronized long idleBytes() {
    return idleBytes;
  }

  private Region remove(Region region) {
    long size = region.segment().byteSize();
    idle.remove(region);
    requireNonNull(bySize.get(size)).remove(region);
    idleBytes -= size;
    return region;
  }
}
