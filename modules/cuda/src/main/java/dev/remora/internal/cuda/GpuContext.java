package dev.remora.internal.cuda;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.base.TransportException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * One GPU's primary context, which CUDA's runtime and the frameworks use too, with a stream of
 * Remora's own. The context is retained while it has users.
 */
final class GpuContext {
  private static final Map<Integer, GpuContext> OPEN = new ConcurrentHashMap<>();

  private static final AtomicInteger NEEDING_FLUSH = new AtomicInteger();

  final Driver driver = Driver.get();
  final int ordinal;
  final boolean exports;
  private final int device;
  private final long context;
  private final long stream;
  private final boolean needsFlush;
  private int users;

  private GpuContext(int ordinal) {
    this.ordinal = ordinal;
    device = Cuda.device(ordinal);
    exports = driver.attribute(Cu.CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, device) != 0;
    needsFlush =
        driver.attribute(Cu.CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING, device)
                < Cu.CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER
            && (driver.attribute(
                        Cu.CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS, device)
                    & Cu.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST)
                != 0;
    context = driver.getLong(Call.RETAIN_CONTEXT, device);
    try {
      // Non-blocking, so that a copy does not wait for the user's kernels on the default stream.
      stream = current(() -> driver.getLong(Call.CREATE_STREAM, Cu.CU_STREAM_NON_BLOCKING));
    } catch (TransportException e) {
      driver.tryCall(Call.RELEASE_CONTEXT, device);
      throw e;
    }
    NEEDING_FLUSH.addAndGet(needsFlush ? 1 : 0);
  }

  static GpuContext acquire(int ordinal) {
    return requireNonNull(
        OPEN.compute(
            ordinal,
            (_, open) -> {
              GpuContext gpu = open != null ? open : new GpuContext(ordinal);
              gpu.users++;
              return gpu;
            }));
  }

  void release() {
    OPEN.compute(
        ordinal,
        (_, _) -> {
          if (--users > 0) {
            return this;
          }
          NEEDING_FLUSH.addAndGet(needsFlush ? -1 : 0);
          quietly(Call.DESTROY_STREAM, stream);
          driver.tryCall(Call.RELEASE_CONTEXT, device);
          return null;
        });
  }

  static boolean anyNeedsFlush() {
    return NEEDING_FLUSH.get() > 0;
  }

  static void flushAll() {
    if (anyNeedsFlush()) {
      OPEN.values().stream()
          .filter(it -> it.needsFlush)
          .forEach(
              gpu ->
                  // Inside the map's lock, so that the context is not released meanwhile.
                  OPEN.computeIfPresent(
                      gpu.ordinal,
                      (_, open) -> {
                        open.quietly(
                            Call.FLUSH,
                            Cu.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX,
                            Cu.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER);
                        return open;
                      }));
    }
  }

  /** Runs calls with this context current, and leaves the thread's own as it was. */
  <T> T current(Supplier<T> calls) {
    driver.call(Call.PUSH_CONTEXT, context);
    try {
      return calls.get();
    } finally {
      driver.getLong(Call.POP_CONTEXT);
    }
  }

  /** Returns once the copy has finished. */
  void copy(Call kind, Object target, Object source, long length) {
    if (length > 0) {
      current(
          () -> {
            driver.call(kind, target, source, length, stream);
            driver.call(Call.SYNCHRONIZE_STREAM, stream);
            return true;
          });
    }
  }

  /** Makes a call whose failure is tolerable, and returns whether it succeeded. */
  boolean quietly(Call call, Object... arguments) {
    try {
      return current(() -> driver.tryCall(call, arguments)) == 0;
    } catch (TransportException lostContext) {
      return false;
    }
  }
}
