package dev.remora.internal.shm.rma;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/** An array of {@code struct iovec}. */
record IoVectors(MemorySegment memory) {
  private static final StructLayout LAYOUT =
      MemoryLayout.structLayout(JAVA_LONG.withName("iov_base"), JAVA_LONG.withName("iov_len"));
  private static final VarHandle BASE = LAYOUT.arrayElementVarHandle(groupElement("iov_base"));
  private static final VarHandle LENGTH = LAYOUT.arrayElementVarHandle(groupElement("iov_len"));

  static IoVectors allocate(Arena arena, long count) {
    return new IoVectors(arena.allocate(LAYOUT, count));
  }

  /** Lengthens a vector. */
  void extend(long index, long length) {
    LENGTH.set(memory, 0L, index, (long) LENGTH.get(memory, 0L, index) + length);
  }

  void set(long index, long address, long length) {
    BASE.set(memory, 0L, index, address);
    LENGTH.set(memory, 0L, index, length);
  }
}
