package dev.remora.internal.transport.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Finds registered memory that has gone bad. An access throws {@link IllegalStateException} once
 * the arena is closed, and {@link InternalError} where a mapped file has no page to give.
 *
 * <p>HotSpot skips the instruction that hit such a page, and throws only when a method next
 * returns. After inlining, that can be beyond the {@code catch} and after the transfer's result.
 */
public final class MemoryFaults {
  /** Why an operation on such memory fails. */
  public static final String UNUSABLE =
      "a registered segment is no longer usable: its arena was closed, or its mapped file was"
          + " truncated or has run out of space";

  /** Not final, so that the compiler cannot inline the call. */
  @SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"})
  private static MethodHandle emptyMethod =
      MethodHandles.empty(MethodType.methodType(void.class, byte.class));

  private MemoryFaults() {}

  /**
   * Throws the {@link InternalError} of an earlier access now, if one is pending. Takes
   * nanoseconds.
   */
  public static void throwPending() {
    callWith((byte) 0);
  }

  /** The compiler must assume that the call uses the value, and so keeps the read that gave it. */
  private static void callWith(byte value) {
    try {
      emptyMethod.invokeExact(value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  /** As {@link MemorySegment#copy}, but a fault is thrown before the return. */
  public static void copy(
      MemorySegment source, long from, MemorySegment target, long to, long length) {
    MemorySegment.copy(source, from, target, to, length);
    throwPending();
  }

  /** False if the range's arena is closed, or its file ends before it does. */
  public static boolean isUsable(MemorySegment memory, long offset, long length) {
    if (!memory.isMapped() || length == 0) {
      return memory.scope().isAlive();
    }
    try {
      callWith(memory.get(JAVA_BYTE, offset + length - 1));
      return true;
    } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
      return false;
    }
  }

  /**
   * As {@link #copy}, but returns false if either range is unusable. Some bytes may have moved
   * then.
   */
  public static boolean tryCopy(
      MemorySegment source, long from, MemorySegment target, long to, long length) {
    try {
      copy(source, from, target, to, length);
      return source.scope().isAlive() && target.scope().isAlive();
    } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
      return false;
    }
  }
}
