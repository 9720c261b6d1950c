package dev.remora.internal.transport.local;

import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Atomics by the CPU, on words in the machine's own byte order. */
public final class Words {
  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  private Words() {}

  public static boolean isAligned(MemorySegment memory, long offset) {
    return (memory.address() + offset) % Long.BYTES == 0;
  }

  /** Runs an atomic on an aligned word, and returns what the word held. */
  public static long apply(
      Verb verb, MemorySegment memory, long offset, long operand, long update) {
    return verb == Verb.FETCH_ADD
        ? (long) WORD.getAndAdd(memory, offset, operand)
        : (long) WORD.compareAndExchange(memory, offset, operand, update);
  }
}
