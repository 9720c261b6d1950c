package dev.remora.internal.cuda;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The loaded and initialized driver. Its calls take microseconds, so they need no handles that the
 * JIT can inline.
 */
final class Driver {
  private static final String LIBRARY = "libcuda.so.1";
  private static @Nullable Driver loaded;

  private final Map<Call, MethodHandle> handles = new EnumMap<>(Call.class);

  private Driver(SymbolLookup library) {
    for (Call call : Call.values()) {
      if (library.find(call.symbol).isPresent()) {
        handles.put(call, Downcalls.of(library, call.symbol, call.type));
      }
    }
  }

  /** Returns the driver, or throws an exception that says why it cannot be loaded. */
  static synchronized Driver get() {
    if (loaded == null) {
      Driver driver = new Driver(load());
      int result = driver.tryCall(Call.INIT, 0);
      if (result != 0) {
        throw new TransportException(
            Fault.UNSUPPORTED,
            driver.describe(Call.INIT, result)
                + "; check that nvidia-smi works here, and CUDA_VISIBLE_DEVICES");
      }
      loaded = driver;
    }
    return loaded;
  }

  private static SymbolLookup load() {
    try {
      return SymbolLookup.libraryLookup(LIBRARY, Arena.global());
    } catch (IllegalArgumentException absent) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          LIBRARY
              + " cannot be loaded; install NVIDIA's driver, and in a container pass in the GPUs");
    } catch (IllegalCallerException denied) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          "the JVM denies native access; start it with --enable-native-access=ALL-UNNAMED");
    }
  }

  /** A function that an older driver lacks is reported as not supported. */
  int tryCall(Call call, Object... arguments) {
    MethodHandle handle = handles.get(call);
    try {
      return handle == null
          ? Cu.CUDA_ERROR_NOT_SUPPORTED
          : (int) handle.invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  void call(Call call, Object... arguments) {
    int result = tryCall(call, arguments);
    if (result != 0) {
      throw new TransportException(
          result == Cu.CUDA_ERROR_OUT_OF_MEMORY ? Fault.OUT_OF_MEMORY : Fault.TRANSPORT_ERROR,
          describe(call, result));
    }
  }

  /**
   * Calls a function that stores a pointer or a size through its first parameter, and returns that
   * value.
   */
  long getLong(Call call, Object... others) {
    return fetch(call, Long.BYTES, others, out -> out.get(ValueLayout.JAVA_LONG, 0));
  }

  int getInt(Call call, Object... others) {
    return fetch(call, Long.BYTES, others, out -> out.get(ValueLayout.JAVA_INT, 0));
  }

  String getText(Call call, int device) {
    int bytes = 256;
    return fetch(call, bytes, new Object[] {bytes - 1, device}, out -> out.getString(0));
  }

  /** Zero for an attribute that the driver is too old to know. */
  int attribute(int attribute, int device) {
    try {
      return getInt(Call.DEVICE_ATTRIBUTE, attribute, device);
    } catch (TransportException unknown) {
      return 0;
    }
  }

  private <T> T fetch(Call call, int bytes, Object[] others, Function<MemorySegment, T> read) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(bytes, Long.BYTES);
      call(call, Stream.concat(Stream.of(out), Stream.of(others)).toArray());
      return read.apply(out);
    }
  }

  private String describe(Call call, int result) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(ValueLayout.ADDRESS);
      String name =
          tryCall(Call.ERROR_NAME, result, out) == 0
              ? out.get(ValueLayout.ADDRESS, 0).reinterpret(Long.MAX_VALUE).getString(0)
              : "an unknown error";
      return "%s failed: %s (%d)".formatted(call.symbol, name, result);
    }
  }
}
