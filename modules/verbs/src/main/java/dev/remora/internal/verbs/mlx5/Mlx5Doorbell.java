package dev.remora.internal.verbs.mlx5;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Rings a doorbell: first in a record in host memory, then in a register of the device.
 *
 * <p>The register may be mapped write-combining. Such a store can overtake earlier ones, linger in
 * the core, and merge with the next one to the same register, which other queues share. On x86-64 a
 * locked instruction on each side prevents all three. An atomic update is sure to be one, while the
 * JIT may drop a full fence that another follows. On aarch64, Java's fences and atomics order only
 * what other cores see, and not what a device does.
 */
final class Mlx5Doorbell {
  private static final ValueLayout.OfInt RECORD =
      ValueLayout.JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
  private static final VarHandle RECORD_WORD = RECORD.arrayElementVarHandle();
  private static final VarHandle REGISTER =
      ValueLayout.JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN).varHandle();
  private static final int RECORD_WORDS = 2;

  private final MemorySegment record;
  private final MemorySegment register;
  private final long alternateOffset;
  private final AtomicInteger barrier = new AtomicInteger();
  private long offset;

  /** A register may have a second half, {@code alternateOffset} on, and then they take turns. */
  Mlx5Doorbell(long record, long register, long alternateOffset) {
    this.record = MemorySegment.ofAddress(record).reinterpret(RECORD_WORDS * RECORD.byteSize());
    this.register = MemorySegment.ofAddress(register).reinterpret(alternateOffset + Long.BYTES);
    this.alternateOffset = alternateOffset;
  }

  static boolean worksOn(String architecture) {
    return architecture.equals("amd64") || architecture.equals("x86_64");
  }

  /** Sets a word of the record. The NIC may read it at any time, and then sees all before it. */
  void note(int word, int value) {
    RECORD_WORD.setRelease(record, 0L, (long) word, value);
  }

  /** Writes two words to the register, in one store. */
  void ring(int first, int second) {
    barrier.incrementAndGet();
    REGISTER.setOpaque(
        register, offset, ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second));
    barrier.incrementAndGet();
    offset ^= alternateOffset;
  }
}
