package dev.remora.it.fault;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.zip.CRC32C;

/** What the driver and the nodes must compute alike. */
final class Contents {
  /** The seed of what registered memory is filled with when its release is acknowledged. */
  static final long SEAL = 1;

  private Contents() {}

  /** The checksum of a range, without a hole in it. Each end is exclusive. */
  static long checksum(MemorySegment memory, long from, long holeFrom, long holeTo, long to) {
    CRC32C sum = new CRC32C();
    add(sum, memory.asSlice(from, holeFrom - from));
    add(sum, memory.asSlice(holeTo, to - holeTo));
    return sum.getValue();
  }

  // CRC32C refuses buffers over the memory of a shared arena.
  private static void add(CRC32C sum, MemorySegment memory) {
    byte[] block = new byte[(int) Math.min(memory.byteSize(), 16_384)];
    for (long at = 0; at < memory.byteSize(); at += block.length) {
      int length = (int) Math.min(block.length, memory.byteSize() - at);
      MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, at, block, 0, length);
      sum.update(block, 0, length);
    }
  }
}
