package dev.remora.internal.shm.control;

import static dev.remora.internal.shm.control.Addresses.ALL;
import static dev.remora.internal.shm.control.Addresses.INT;
import static dev.remora.internal.shm.control.Addresses.LONG;
import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.Objects;

/** The owner's grants as peers read them, indexed by slot. An entry with key zero is empty. */
public record GrantEntries(long address) {
  /** In place of a slab's number: the position is an address in the owner's process. */
  public static final int NO_SLAB = -1;

  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("key"),
          JAVA_LONG.withName("size"),
          JAVA_LONG.withName("position"),
          JAVA_INT.withName("slab"),
          JAVA_INT.withName("writable"));

  private static final long ENTRY_BYTES = LAYOUT.byteSize();
  private static final long KEY = field("key");
  private static final long SIZE = field("size");
  private static final long POSITION = field("position");
  private static final long SLAB = field("slab");
  private static final long WRITABLE = field("writable");

  private static long field(String name) {
    return LAYOUT.byteOffset(groupElement(name));
  }

  public void publish(Grant grant, int slab, long position) {
    int slot = grant.slot();
    LONG.set(ALL, entry(slot) + SIZE, grant.memory().byteSize());
    LONG.set(ALL, entry(slot) + POSITION, position);
    INT.set(ALL, entry(slot) + SLAB, slab);
    INT.set(ALL, entry(slot) + WRITABLE, grant.memory().isReadOnly() ? 0 : 1);
    LONG.setVolatile(ALL, entry(slot) + KEY, grant.key());
  }

  public void clearKey(int slot) {
    LONG.setVolatile(ALL, entry(slot) + KEY, 0L);
  }

  /** Whether the slot, which may be anything at all, holds a grant with this key. */
  public boolean holds(int slot, long key) {
    return holds(ALL, slot, key);
  }

  /** The same through a view of {@link Addresses#ALL}, which throws if its arena is closed. */
  public boolean holds(MemorySegment view, int slot, long key) {
    return key != 0
        && slot >= 0
        && slot < GrantTable.CAPACITY
        && (long) LONG.getVolatile(view, entry(slot) + KEY) == key;
  }

  public long size(int slot) {
    return (long) LONG.get(ALL, entry(slot) + SIZE);
  }

  public boolean isWritable(int slot) {
    return (int) INT.get(ALL, entry(slot) + WRITABLE) != 0;
  }

  public int slab(int slot) {
    return (int) INT.get(ALL, entry(slot) + SLAB);
  }

  /** The first byte's offset in its slab, or its address. */
  public long position(int slot) {
    return (long) LONG.get(ALL, entry(slot) + POSITION);
  }

  private long entry(int slot) {
    return address + Objects.checkIndex(slot, GrantTable.CAPACITY) * ENTRY_BYTES;
  }
}
