package dev.remora.internal.shm.control;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/** Where each slab lies in the data file. An entry is written once, before any grant names it. */
public record SlabEntries(MemorySegment memory) {
  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(JAVA_LONG.withName("fileOffset"), JAVA_LONG.withName("size"));

  private static final VarHandle OFFSET = LAYOUT.arrayElementVarHandle(groupElement("fileOffset"));
  private static final VarHandle SIZE = LAYOUT.arrayElementVarHandle(groupElement("size"));

  public void publish(int slab, long fileOffset, long size) {
    OFFSET.set(memory, 0L, (long) slab, fileOffset);
    SIZE.set(memory, 0L, (long) slab, size);
  }

  public long fileOffset(int slab) {
    return (long) OFFSET.get(memory, 0L, (long) slab);
  }

  public long size(int slab) {
    return (long) SIZE.get(memory, 0L, (long) slab);
  }
}
