package dev.remora.internal.transport.os;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * A C function that fails by returning -1 and setting errno. Each call allocates, so it is not for
 * the data path.
 */
public record LibcCall(String name, MethodHandle handle) {
  /** Throws {@link java.util.NoSuchElementException} if the C library lacks the function. */
  public static LibcCall of(String name, MemoryLayout result, MemoryLayout... parameters) {
    return new LibcCall(
        name, Downcalls.libc(name, FunctionDescriptor.of(result, parameters), Errno.CAPTURE));
  }

  /** A variadic function, which declares only the first {@code fixed} parameters. */
  static LibcCall variadic(
      String name, int fixed, MemoryLayout result, MemoryLayout... parameters) {
    return new LibcCall(
        name,
        Downcalls.libc(
            name,
            FunctionDescriptor.of(result, parameters),
            Errno.CAPTURE,
            Linker.Option.firstVariadicArg(fixed)));
  }

  /** Returns the result, or throws an exception that names the function and the errno. */
  public long run(Object... arguments) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = Errno.newState(arena);
      long result = invoke(state, arguments);
      if (result == -1) {
        throw new IOException(name + " failed: " + Errno.describe(Errno.of(state)));
      }
      return result;
    }
  }

  public boolean succeeds(Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      return invoke(Errno.newState(arena), arguments) != -1;
    }
  }

  private long invoke(MemorySegment state, Object[] arguments) {
    Object[] all = new Object[arguments.length + 1];
    all[0] = state;
    System.arraycopy(arguments, 0, all, 1, arguments.length);
    try {
      return ((Number) handle.invokeWithArguments(all)).longValue();
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
