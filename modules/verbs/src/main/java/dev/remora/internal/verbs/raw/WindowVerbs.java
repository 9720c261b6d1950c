package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The verbs for memory windows, called through the pointers of one device's provider. {@link
 * #allocMw} returns zero on failure; the others return the error itself.
 */
public final class WindowVerbs {
  private static final MethodHandle ALLOC_MW =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT));
  private static final MethodHandle BIND_MW =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, ADDRESS));
  private static final MethodHandle DEALLOC_MW =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG));

  private final MemorySegment allocMw;
  private final MemorySegment bindMw;
  private final MemorySegment deallocMw;

  public WindowVerbs(long context) {
    MemorySegment ops = IbvContext.OPS.of(IbvContext.TYPE.at(context));
    allocMw = MemorySegment.ofAddress(IbvContextOps.ALLOC_MW.get(ops));
    bindMw = MemorySegment.ofAddress(IbvContextOps.BIND_MW.get(ops));
    deallocMw = MemorySegment.ofAddress(IbvContextOps.DEALLOC_MW.get(ops));
  }

  public long allocMw(long pd, int type) {
    try {
      return allocMw.address() == 0 ? 0 : (long) ALLOC_MW.invokeExact(allocMw, pd, type);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int bindMw(long qp, long mw, MemorySegment request) {
    try {
      return (int) BIND_MW.invokeExact(bindMw, qp, mw, request);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int deallocMw(long mw) {
    try {
      return (int) DEALLOC_MW.invokeExact(deallocMw, mw);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
