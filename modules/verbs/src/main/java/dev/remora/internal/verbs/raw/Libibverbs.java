package dev.remora.internal.verbs.raw;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/**
 * The library, which may be absent or too old. Linking does not throw for that, so that handles can
 * be constants of classes that load all the same. Ask {@link #problem()} before any other call.
 */
public final class Libibverbs {
  private static boolean denied;

  private static final String NAME = "libibverbs.so.1";
  private static final String OS = System.getProperty("os.name", "");
  private static final boolean SUPPORTED =
      OS.equals("Linux") && ValueLayout.ADDRESS.byteSize() == Long.BYTES;
  private static final @Nullable SymbolLookup SYMBOLS = load(NAME);
  private static final Set<String> MISSING = new ConcurrentSkipListSet<>();

  private Libibverbs() {}

  /** Why verbs cannot be called here and what to do about it, or null if they can. */
  public static @Nullable String problem() {
    if (denied) {
      return "the JVM denies native access; start it with --enable-native-access=ALL-UNNAMED";
    }
    if (!SUPPORTED) {
      return "verbs need 64-bit Linux, and this is %s on %s; use another transport"
          .formatted(OS, System.getProperty("os.arch"));
    }
    if (SYMBOLS == null) {
      return NAME
          + " cannot be loaded; install rdma-core (on Debian and Ubuntu: libibverbs1 and"
          + " ibverbs-providers)";
    }
    try {
      MethodHandles.lookup().ensureInitialized(DeviceVerbs.class);
      MethodHandles.lookup().ensureInitialized(QueueVerbs.class);
      MethodHandles.lookup().ensureInitialized(EventVerbs.class);
    } catch (IllegalAccessException e) {
      throw new AssertionError("the classes share this package", e);
    }
    return MISSING.isEmpty()
        ? null
        : NAME + " lacks " + String.join(", ", MISSING) + "; install rdma-core 32 or newer";
  }

  static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
    if (!has(SYMBOLS, name)) {
      MISSING.add(name);
    }
    return link(SYMBOLS, name, type, options);
  }

  static @Nullable MethodHandle linkIfPresent(
      String name, FunctionDescriptor type, Linker.Option... options) {
    return has(SYMBOLS, name) ? link(SYMBOLS, name, type, options) : null;
  }

  /** Links a function of any library that {@link #load} gave. */
  static MethodHandle link(
      @Nullable SymbolLookup library,
      String name,
      FunctionDescriptor type,
      Linker.Option... options) {
    // The second type suits no call site, so a call throws.
    return has(library, name)
        ? Downcalls.of(requireNonNull(library), name, type, options)
        : MethodHandles.zero(Void.class);
  }

  static boolean has(@Nullable SymbolLookup library, String name) {
    return library != null && library.find(name).isPresent();
  }

  /** A library of rdma-core, or null if it cannot be loaded. */
  static @Nullable SymbolLookup load(String name) {
    try {
      return SUPPORTED ? SymbolLookup.libraryLookup(name, Arena.global()) : null;
    } catch (IllegalArgumentException absent) {
      return null;
    } catch (IllegalCallerException e) {
      denied = true;
      return null;
    }
  }
}
