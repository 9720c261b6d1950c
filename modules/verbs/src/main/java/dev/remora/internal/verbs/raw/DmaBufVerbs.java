package dev.remora.internal.verbs.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Registration of a dma-buf, which rdma-core has had since version 34. */
public final class DmaBufVerbs {
  private static final @Nullable MethodHandle REG_MR =
      Libibverbs.linkIfPresent(
          "ibv_reg_dmabuf_mr",
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT),
          Errno.CAPTURE);

  private DmaBufVerbs() {}

  /** Returns zero and sets {@code errno} on failure. Throws if the library is too old. */
  public static long regMr(
      MemorySegment errno, long pd, long offset, long length, long iova, int fd, int access) {
    if (REG_MR == null) {
      throw new TransportException(
          Fault.UNSUPPORTED, "libibverbs has no ibv_reg_dmabuf_mr; install rdma-core 34 or newer");
    }
    try {
      return (long) REG_MR.invokeExact(errno, pd, offset, length, iova, fd, access);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
