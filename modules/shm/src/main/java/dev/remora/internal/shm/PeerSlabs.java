package dev.remora.internal.shm;

import dev.remora.internal.transport.os.Pages;
import dev.remora.internal.transport.spi.Chunk;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A link's view of the owner's data file. Each slab is mapped when a chunk first needs it. */
final class PeerSlabs {
  /**
   * The unit in which a large grant's pages are mapped ahead of a copy. Other operations wait
   * meanwhile, for some tens of microseconds.
   */
  private static final long STRETCH_BYTES = 256 << 10;

  /** Smaller grants come and go on pages that are mapped already. */
  private static final long LARGE_GRANT_BYTES = 8 << 20;

  private final MemFile file;
  private final SlabEntries entries;

  /** By slab number. Replaced as a whole, because {@link #ifMapped} reads it on other threads. */
  private volatile @Nullable MemorySegment[] mapped = new MemorySegment[0];

  /** By slab and stretch, the key of the grant for which its pages were last mapped. */
  private final Map<Integer, long[]> mappedFor = new HashMap<>();

  PeerSlabs(MemFile file, SlabEntries entries) {
    this.file = file;
    this.entries = entries;
  }

  MemorySegment get(int slab) throws IOException {
    MemorySegment memory = ifMapped(slab);
    return memory != null ? memory : map(slab);
  }

  /** Null for {@link GrantEntries#NO_SLAB} too. Any thread that is in a lane may call this. */
  @Nullable MemorySegment ifMapped(int slab) {
    @Nullable MemorySegment[] known = mapped;
    return slab >= 0 && slab < known.length ? known[slab] : null;
  }

  /** Saves a long copy its page faults, which would take longer than the copy itself. */
  void prepare(Chunk chunk, int slab, long start, long grantBytes) throws IOException {
    if (chunk.length() < Pages.BASE_BYTES || chunk.pieces() > 1 || grantBytes < LARGE_GRANT_BYTES) {
      return;
    }
    MemorySegment memory = get(slab);
    long[] keys = mappedFor.get(slab);
    if (keys == null) {
      keys = new long[(int) (memory.byteSize() / STRETCH_BYTES)];
      mappedFor.put(slab, keys);
    }
    long from = start + chunk.remoteOffset();
    for (int stretch = (int) (from / STRETCH_BYTES);
        stretch * STRETCH_BYTES < from + chunk.length();
        stretch++) {
      if (keys[stretch] != chunk.remote().key()) {
        keys[stretch] = chunk.remote().key();
        // Mapping gives a hole its pages, so it stays inside the grant.
        long at = Math.max(stretch * STRETCH_BYTES, start & -Pages.BASE_BYTES);
        Pages.map(
            memory.asSlice(at, Math.min((stretch + 1) * STRETCH_BYTES, start + grantBytes) - at));
      }
    }
  }

  private MemorySegment map(int slab) throws IOException {
    MemorySegment memory = file.mapSlab(entries.fileOffset(slab), entries.size(slab));
    @Nullable MemorySegment[] more = Arrays.copyOf(mapped, Math.max(mapped.length, slab + 1));
    more[slab] = memory;
    mapped = more;
    return memory;
  }

  void close() {
    for (MemorySegment memory : mapped) {
      if (memory != null) {
        Mappings.unmap(memory);
      }
    }
    mapped = new MemorySegment[0];
    file.close();
  }
}
