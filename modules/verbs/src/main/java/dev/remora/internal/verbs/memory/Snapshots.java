package dev.remora.internal.verbs.memory;

import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A device's snapshots. The grants on a region share one, so that they cost no more memory. */
final class Snapshots {
  private final long pageBytes;
  private final NavigableMap<Long, Snapshot> byAddress = new TreeMap<>();
  private final IdentityHashMap<Snapshot, Integer> users = new IdentityHashMap<>();

  Snapshots(long pageBytes) {
    this.pageBytes = pageBytes;
  }

  /** A snapshot that has all of the mapping, to be given back with {@link #release}. */
  Snapshot acquire(MemorySegment mapping, long iova) {
    var before = byAddress.floorEntry(mapping.address());
    Snapshot snapshot = before == null ? null : before.getValue();
    if (snapshot == null || snapshot.copyOf(mapping) == null) {
      snapshot = Snapshot.of(mapping, iova, pageBytes);
      byAddress.put(mapping.address(), snapshot);
    }
    users.merge(snapshot, 1, Integer::sum);
    return snapshot;
  }

  void release(Snapshot snapshot) {
    if (users.merge(snapshot, -1, Integer::sum) == 0) {
      users.remove(snapshot);
      byAddress.remove(snapshot.mapping().address(), snapshot);
      snapshot.free();
    }
  }
}
