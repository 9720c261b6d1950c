package dev.remora.internal.shm;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/** The owner's grants as peers read them, indexed by slot. An entry with key zero is empty. */
record GrantEntries(MemorySegment memory) {
  /** In place of a slab's number: the position is an address in the owner's process. */
  static final int NO_SLAB = -1;

  static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("key"),
          JAVA_LONG.withName("size"),
          JAVA_LONG.withName("position"),
          JAVA_INT.withName("slab"),
          JAVA_INT.withName("writable"));

  private static final VarHandle KEY = field("key");
  private static final VarHandle SIZE = field("size");
  private static final VarHandle POSITION = field("position");
  private static final VarHandle SLAB = field("slab");
  private static final VarHandle WRITABLE = field("writable");

  private static VarHandle field(String name) {
    return LAYOUT.arrayElementVarHandle(groupElement(name));
  }

  void publish(Grant grant, int slab, long position) {
    long slot = grant.slot();
    SIZE.set(memory, 0L, slot, grant.memory().byteSize());
    POSITION.set(memory, 0L, slot, position);
    SLAB.set(memory, 0L, slot, slab);
    WRITABLE.set(memory, 0L, slot, grant.memory().isReadOnly() ? 0 : 1);
    KEY.setVolatile(memory, 0L, slot, grant.key());
  }

  void clearKey(int slot) {
    KEY.setVolatile(memory, 0L, (long) slot, 0L);
  }

  /** Whether the slot, which may be anything at all, holds a grant with this key. */
  boolean holds(int slot, long key) {
    return key != 0
        && slot >= 0
        && slot < GrantTable.CAPACITY
        && (long) KEY.getVolatile(memory, 0L, (long) slot) == key;
  }

  long size(int slot) {
    return (long) SIZE.get(memory, 0L, (long) slot);
  }

  boolean isWritable(int slot) {
    return (int) WRITABLE.get(memory, 0L, (long) slot) != 0;
  }

  int slab(int slot) {
    return (int) SLAB.get(memory, 0L, (long) slot);
  }

  /** The first byte's offset in its slab, or its address. */
  long position(int slot) {
    return (long) POSITION.get(memory, 0L, (long) slot);
  }
}
