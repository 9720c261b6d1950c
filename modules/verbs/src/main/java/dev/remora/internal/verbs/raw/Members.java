package dev.remora.internal.verbs.raw;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** Declares the members of C structs, and pads them as a C compiler does. */
final class Members {
  private Members() {}

  static MemoryLayout u8(String name) {
    return ValueLayout.JAVA_BYTE.withName(name);
  }

  static MemoryLayout u16(String name) {
    return ValueLayout.JAVA_SHORT.withName(name);
  }

  /** An {@code int} or an enum too. */
  static MemoryLayout u32(String name) {
    return ValueLayout.JAVA_INT.withName(name);
  }

  static MemoryLayout u64(String name) {
    return ValueLayout.JAVA_LONG.withName(name);
  }

  static MemoryLayout pointer(String name) {
    return ValueLayout.ADDRESS.withName(name);
  }

  static MemoryLayout bytes(String name, long count) {
    return MemoryLayout.sequenceLayout(count, ValueLayout.JAVA_BYTE).withName(name);
  }

  static MemoryLayout union(String name, MemoryLayout... members) {
    return MemoryLayout.unionLayout(members).withName(name);
  }

  static MemoryLayout struct(String name, MemoryLayout... members) {
    List<MemoryLayout> padded = new ArrayList<>();
    long size = 0;
    long alignment = 1;
    for (MemoryLayout member : members) {
      size += pad(padded, size, member.byteAlignment()) + member.byteSize();
      padded.add(member);
      alignment = Math.max(alignment, member.byteAlignment());
    }
    pad(padded, size, alignment);
    return MemoryLayout.structLayout(padded.toArray(MemoryLayout[]::new)).withName(name);
  }

  private static long pad(List<MemoryLayout> members, long size, long alignment) {
    long gap = Math.floorMod(-size, alignment);
    if (gap > 0) {
      members.add(MemoryLayout.paddingLayout(gap));
    }
    return gap;
  }
}
