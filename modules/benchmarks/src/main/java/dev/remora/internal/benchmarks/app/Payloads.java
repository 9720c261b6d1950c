package dev.remora.internal.benchmarks.app;

import dev.remora.internal.benchmarks.pair.Contents;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Makes and checks one actor's messages. Each has its round's seed, a stamp that is computed from
 * its number, and contents that depend on the seed.
 */
final class Payloads {
  static final int HEADER_BYTES = 2 * Long.BYTES;

  /** Comparing all of every large message would take a good part of the time that is measured. */
  private static final int TAIL_BYTES = 4096;

  private static final int WHOLE_EVERY = 16;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int steps;
  private final byte[] contents;
  private long seed;

  Payloads(Traffic traffic) {
    steps = traffic.steps();
    contents = new byte[traffic.size()];
    fill(0);
  }

  /** Returns whether the contents have changed. */
  boolean useSeed(long next) {
    if (next == seed) {
      return false;
    }
    fill(next);
    return true;
  }

  byte[] newMessage() {
    return contents.clone();
  }

  void stamp(byte[] message, long number) {
    LONGS.set(message, Long.BYTES, stampOf(number));
  }

  /** Whether this is the message with that number, in the round that the message names. */
  boolean isIntact(byte[] message, long number) {
    int size = contents.length;
    if (message.length != size) {
      return false;
    }
    boolean whole = useSeed((long) LONGS.get(message, 0)) || number % WHOLE_EVERY == 0;
    int from = whole ? HEADER_BYTES : Math.max(HEADER_BYTES, size - TAIL_BYTES);
    return (long) LONGS.get(message, Long.BYTES) == stampOf(number)
        && Arrays.equals(message, from, size, contents, from, size);
  }

  private void fill(long next) {
    seed = next;
    Contents.fill(MemorySegment.ofArray(contents), seed);
    LONGS.set(contents, 0, seed);
  }

  /** Each step needs the one before, and the other node checks the result, so none is left out. */
  private long stampOf(long number) {
    long state = seed + number;
    for (int i = 0; i < steps; i++) {
      state = (state ^ (state >>> 29)) * 0xBF58476D1CE4E5B9L + 1;
    }
    return state;
  }
}
