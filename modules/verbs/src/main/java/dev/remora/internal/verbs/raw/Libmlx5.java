package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The functions of mlx5's provider that Remora calls. Ask {@link #isPresent()} first. */
public final class Libmlx5 {
  public static final String NAME = "libmlx5.so.1";

  private static final SymbolLookup SYMBOLS = load();
  private static final @Nullable MethodHandle IS_SUPPORTED =
      link("mlx5dv_is_supported", FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_LONG));
  private static final @Nullable MethodHandle INIT_OBJ =
      link("mlx5dv_init_obj", FunctionDescriptor.of(JAVA_INT, ValueLayout.ADDRESS, JAVA_LONG));

  private Libmlx5() {}

  public static boolean isPresent() {
    return IS_SUPPORTED != null && INIT_OBJ != null;
  }

  public static boolean isSupported(long device) {
    try {
      return (boolean) Objects.requireNonNull(IS_SUPPORTED).invokeExact(device);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Returns the error. */
  public static int initObj(MemorySegment objects, long kinds) {
    try {
      return (int) Objects.requireNonNull(INIT_OBJ).invokeExact(objects, kinds);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static @Nullable MethodHandle link(
      String name, FunctionDescriptor type, Linker.Option... options) {
    return SYMBOLS.find(name).isPresent() ? Downcalls.of(SYMBOLS, name, type, options) : null;
  }

  private static SymbolLookup load() {
    try {
      return SymbolLookup.libraryLookup(NAME, Arena.global());
    } catch (IllegalArgumentException absent) {
      return _ -> Optional.empty();
    }
  }
}
