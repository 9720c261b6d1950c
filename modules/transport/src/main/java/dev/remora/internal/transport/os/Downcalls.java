package dev.remora.internal.transport.os;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Makes method handles for C functions. */
public final class Downcalls {
  private Downcalls() {}

  /** A function of the C library. Throws {@link java.util.NoSuchElementException} if absent. */
  public static MethodHandle libc(String name, FunctionDescriptor type, Linker.Option... options) {
    return of(Linker.nativeLinker().defaultLookup(), name, type, options);
  }

  /** A function of any library. Throws {@link java.util.NoSuchElementException} if absent. */
  public static MethodHandle of(
      SymbolLookup library, String name, FunctionDescriptor type, Linker.Option... options) {
    return Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type, options);
  }

  /** Rethrows what {@code invokeExact} threw, which is never a checked exception. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
  }
}
