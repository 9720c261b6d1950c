package dev.remora.internal.verbs.raw;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Native memory by address, for the data path. A segment in a field has its class, scope, bounds
 * and alignment checked at each access; for this constant one the JIT leaves only the move.
 */
public final class AddressSpace {
  static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** Changes no address of user space, and shows the JIT that a member lies within the segment. */
  private static final long USER_BITS = Long.MAX_VALUE >>> 1;

  private AddressSpace() {}

  /** Copies to an address, which the caller has checked. Throws as {@link MemorySegment#copy}. */
  public static void copy(MemorySegment source, long offset, long address, long length) {
    if (length == Long.BYTES) {
      ALL.set(
          ValueLayout.JAVA_LONG_UNALIGNED,
          member(address, 0),
          source.get(ValueLayout.JAVA_LONG_UNALIGNED, offset));
    } else {
      MemorySegment.copy(source, offset, ALL, member(address, 0), length);
    }
  }

  /** Where a member of the struct at an address is in {@link #ALL}. */
  static long member(long struct, long offset) {
    return (struct & USER_BITS) + offset;
  }
}
