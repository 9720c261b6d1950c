package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.transport.os.Errno.CAPTURE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The EFA provider's own functions. Ask {@link #problem()} before any other call. */
public final class Libefa {
  private static final String NAME = "libefa.so.1";
  private static final @Nullable SymbolLookup SYMBOLS = Libibverbs.load(NAME);

  private static final MethodHandle QUERY_DEVICE =
      Libibverbs.link(
          SYMBOLS,
          "efadv_query_device",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_INT));
  private static final MethodHandle CREATE_QP_EX =
      Libibverbs.link(
          SYMBOLS,
          "efadv_create_qp_ex",
          FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT),
          CAPTURE);

  private Libefa() {}

  /** Why it cannot be called and what to do about it, or null if it can. */
  public static @Nullable String problem() {
    return Libibverbs.has(SYMBOLS, "efadv_create_qp_ex")
        ? null
        : NAME
            + " is missing or too old; install rdma-core's providers (on Debian and Ubuntu:"
            + " ibverbs-providers)";
  }

  /** Returns the error, which is {@code EOPNOTSUPP} for a device of another kind. */
  public static int queryDevice(long context, MemorySegment attr) {
    try {
      return (int) QUERY_DEVICE.invokeExact(context, attr, (int) attr.byteSize());
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Returns zero and sets {@code errno} on failure. */
  public static long createQp(
      MemorySegment errno, long context, MemorySegment attr, MemorySegment efaAttr) {
    try {
      return (long)
          CREATE_QP_EX.invokeExact(errno, context, attr, efaAttr, (int) efaAttr.byteSize());
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
