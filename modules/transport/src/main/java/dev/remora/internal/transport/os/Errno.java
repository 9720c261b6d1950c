package dev.remora.internal.transport.os;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;

/** Captures and explains Linux's {@code errno}. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int EINTR = 4;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;
  public static final int EACCES = 13;
  public static final int EFAULT = 14;
  public static final int EINVAL = 22;

  /** A handle linked with this option takes a {@link #newState} segment as its first argument. */
  public static final Linker.Option CAPTURE = Linker.Option.captureCallState("errno");

  private static final VarHandle VALUE =
      Linker.Option.captureStateLayout().varHandle(MemoryLayout.PathElement.groupElement("errno"));
  private static final MethodHandle STRERROR =
      Downcalls.libc("strerror", FunctionDescriptor.of(ValueLayout.ADDRESS, ValueLayout.JAVA_INT));

  private Errno() {}

  public static MemorySegment newState(Arena arena) {
    return arena.allocate(Linker.Option.captureStateLayout());
  }

  public static int of(MemorySegment state) {
    return (int) VALUE.get(state, 0L);
  }

  /** For example "Cannot allocate memory (errno 12)". */
  public static String describe(int errno) {
    try {
      MemorySegment text = (MemorySegment) STRERROR.invokeExact(errno);
      return text.reinterpret(Integer.MAX_VALUE).getString(0) + " (errno " + errno + ")";
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
