package dev.remora.internal.verbs.raw;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Zeroed structs, one after another, whose bounds are checked once a struct and not once a member.
 * They are freed when this is unreachable, so it must be reachable while an address is in use.
 */
public final class StructArray {
  @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"}) // It keeps the memory from being freed.
  private final MemorySegment memory;

  private final long start;
  private final long stride;
  private final int length;

  public StructArray(Struct type, int length) {
    this.length = length;
    memory = type.allocate(Arena.ofAuto(), length);
    start = memory.address();
    stride = type.size();
  }

  public int length() {
    return length;
  }

  /** The address of one struct, for the accessors of {@link Field} that take one. */
  public long at(int index) {
    return start + Objects.checkIndex(index, length) * stride;
  }
}
