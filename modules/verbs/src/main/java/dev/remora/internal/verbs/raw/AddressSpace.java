package dev.remora.internal.verbs.raw;

import java.lang.foreign.MemorySegment;

/**
 * Native memory by address, for the data path. A segment in a field has its class, scope, bounds
 * and alignment checked at each access; for this constant one the JIT leaves only the move.
 */
final class AddressSpace {
  static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** Changes no address of user space, and shows the JIT that a member lies within the segment. */
  private static final long USER_BITS = Long.MAX_VALUE >>> 1;

  private AddressSpace() {}

  /** Where a member of the struct at an address is in {@link #ALL}. */
  static long member(long struct, long offset) {
    return (struct & USER_BITS) + offset;
  }
}
