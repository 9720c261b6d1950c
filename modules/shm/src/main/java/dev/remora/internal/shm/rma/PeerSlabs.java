package dev.remora.internal.shm.rma;

import dev.remora.internal.shm.control.GrantEntries;
import dev.remora.internal.shm.control.Mappings;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.SlabEntries;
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
  /** The unit in which a large grant's pages are mapped ahead of a copy. */
  private static final long STRETCH_BYTES = 128 << 10;

  /** A huge page's worth, which takes no longer to map than a few small pages. */
  private static final int MOST_STRETCHES = 16;

  /** Mapping is faster than this only if the pages are huge, or mapped already. */
  private static final long QUICK_NANOS = 8_000;

  /** Smaller grants mostly reuse pages that this link has mapped already. */
  private static final long LARGE_GRANT_BYTES = 8 << 20;

  private final MemFile file;
  private final SlabEntries entries;

  /** By slab number. Replaced as a whole, because {@link #ifMapped} reads it on other threads. */
  private volatile @Nullable MemorySegment[] mapped = new MemorySegment[0];

  /** By slab and stretch, the key of the grant for which its pages were last mapped. */
  private final Map<Integer, long[]> mappedFor = new HashMap<>();

  /**
   * How many stretches the next call maps. Other operations wait meanwhile, so it must be short.
   */
  private int stretchesPerCall = 1;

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

  /** Maps a chunk's pages in bulk, since a fault for each would take longer than the copy. */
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
        int end = (stretch / stretchesPerCall + 1) * stretchesPerCall;
        Arrays.fill(keys, stretch, end, chunk.remote().key());
        // Mapping a hole allocates its pages, so the range must stay inside the grant.
        long at = Math.max(stretch * STRETCH_BYTES, start & -Pages.BASE_BYTES);
        long began = System.nanoTime();
        Pages.map(memory.asSlice(at, Math.min(end * STRETCH_BYTES, start + grantBytes) - at));
        stretchesPerCall = System.nanoTime() - began < QUICK_NANOS ? MOST_STRETCHES : 1;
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
