package dev.remora.internal.verbs.memory;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_RELAXED_ORDERING;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Registers the memory of grants, of whichever kind, with one device. */
final class Pinner {
  /** A multiple of every base page size. */
  private static final long PAGE_BYTES = 64 << 10;

  private final ProtectionDomain domain;
  private final long maxRegionBytes;
  private final Set<MemoryRegion> regions = new HashSet<>();
  private final Map<MemoryRegion, Snapshot> snapshots = new HashMap<>();
  private final Snapshots copies = new Snapshots(PAGE_BYTES);
  private boolean toldOfSnapshots;

  /** Read-only zeros. An empty grant registers one byte of them. */
  private final MemorySegment blank = Arena.ofAuto().allocate(PAGE_BYTES, PAGE_BYTES);

  Pinner(ProtectionDomain domain, long maxRegionBytes) {
    this.domain = domain;
    this.maxRegionBytes = maxRegionBytes;
  }

  /** Registers a grant at its base. libibverbs drops relaxed ordering where the kernel lacks it. */
  MemoryRegion pin(Grant grant, int rights) {
    int access = rights | IBV_ACCESS_RELAXED_ORDERING;
    GpuMemory gpu = grant.gpu();
    MemoryRegion region =
        gpu == null || grant.memory().byteSize() == 0
            ? register(grant.memory(), grant.base(), access)
            : MemoryRegion.registerGpu(domain, gpu, grant.base(), access);
    regions.add(region);
    return region;
  }

  /** False if that failed, and peers may still reach the memory. */
  boolean tryUnpin(MemoryRegion region) {
    if (!region.isClosed() && !region.tryDeregister()) {
      return false;
    }
    region.close();
    regions.remove(region);
    Snapshot snapshot = snapshots.remove(region);
    if (snapshot != null) {
      copies.release(snapshot);
    }
    return true;
  }

  void unpinAll() {
    regions.forEach(MemoryRegion::close);
    regions.clear();
    snapshots.values().forEach(copies::release);
    snapshots.clear();
  }

  private MemoryRegion register(MemorySegment memory, long base, int access) {
    if (memory.byteSize() > maxRegionBytes) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "a region of %d bytes is above the max_mr_size of %s, %d bytes; register it in parts"
              .formatted(memory.byteSize(), domain.context().name(), maxRegionBytes));
    }
    if (memory.byteSize() == 0) {
      // An empty region cannot be registered, and peers need a byte to tell that the grant lives.
      MemorySegment standIn = blank.asSlice(base % PAGE_BYTES, 1).asReadOnly();
      return MemoryRegion.register(domain, standIn, base, access & IBV_ACCESS_REMOTE_READ);
    }
    if (memory.isReadOnly() && memory.isMapped()) {
      MemoryRegion inPlace = MemoryRegion.registerIfPinnable(domain, memory, base, access);
      return inPlace != null ? inPlace : registerSnapshot(memory, base, access);
    }
    return MemoryRegion.register(domain, memory, base, access);
  }

  private MemoryRegion registerSnapshot(MemorySegment mapping, long base, int access) {
    Snapshot snapshot = copies.acquire(mapping, base);
    MemoryRegion region;
    try {
      region =
          MemoryRegion.register(domain, requireNonNull(snapshot.copyOf(mapping)), base, access);
    } catch (TransportException e) {
      copies.release(snapshot);
      throw e;
    }
    snapshots.put(region, snapshot);
    if (!toldOfSnapshots) {
      toldOfSnapshots = true;
      Calls.LOG.log(
          System.Logger.Level.INFO,
          "This kernel does not pin read-only file mappings, so verbs serve a copy of each, in"
              + " which later changes to the file are not seen");
    }
    return region;
  }
}
