package dev.remora.internal.shm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A link's view of the owner's data file. Each slab is mapped when work first needs it. */
final class PeerSlabs {
  private final MemFile file;
  private final SlabEntries entries;
  private @Nullable MemorySegment[] mapped = new MemorySegment[16];

  PeerSlabs(MemFile file, SlabEntries entries) {
    this.file = file;
    this.entries = entries;
  }

  MemorySegment get(int slab) throws IOException {
    MemorySegment memory = slab < mapped.length ? mapped[slab] : null;
    return memory != null ? memory : map(slab);
  }

  private MemorySegment map(int slab) throws IOException {
    if (slab >= mapped.length) {
      mapped = Arrays.copyOf(mapped, 2 * slab);
    }
    MemorySegment memory = file.map(entries.fileOffset(slab), entries.size(slab));
    mapped[slab] = memory;
    return memory;
  }

  void close() {
    for (MemorySegment memory : mapped) {
      if (memory != null) {
        Libc.munmap(memory);
      }
    }
    Arrays.fill(mapped, null);
    file.close();
  }
}
