package dev.remora.internal.cuda;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The module's entry point. Thread-safe. The first call loads the driver, which can take a second.
 */
public final class Cuda {
  private Cuda() {}

  /** Returns why no GPU can be used and how to fix that, or null if one can. */
  public static @Nullable String problem() {
    try {
      return Driver.get().getInt(Call.DEVICE_COUNT) > 0
          ? null
          : "the CUDA driver sees no GPU; check CUDA_VISIBLE_DEVICES";
    } catch (TransportException e) {
      return e.getMessage();
    }
  }

  /** Empty if there is a {@link #problem()}. */
  public static List<Gpu> gpus() {
    return problem() != null
        ? List.of()
        : IntStream.range(0, Driver.get().getInt(Call.DEVICE_COUNT)).mapToObj(Cuda::gpu).toList();
  }

  /** Returns that GPU, or throws an exception that says why it cannot be used. */
  public static Gpu gpu(int ordinal) {
    Driver driver = Driver.get();
    int device = device(ordinal);
    return new Gpu(
        ordinal,
        driver.getText(Call.DEVICE_NAME, device),
        driver.getText(Call.DEVICE_BUS_ID, device),
        driver.attribute(Cu.CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, device) != 0);
  }

  /** Whether {@link #flushNicWrites} has anything to do. It neither blocks nor allocates. */
  public static boolean needsFlush() {
    return GpuContext.anyNeedsFlush();
  }

  /**
   * Makes what NICs have written visible on each GPU in use that needs an explicit flush. It does
   * not load the driver.
   */
  public static void flushNicWrites() {
    GpuContext.flushAll();
  }

  static int device(int ordinal) {
    int count = Driver.get().getInt(Call.DEVICE_COUNT);
    if (ordinal < 0 || ordinal >= count) {
      throw new TransportException(
          Fault.INVALID,
          "there is no GPU %d, but %d counted from 0; check CUDA_VISIBLE_DEVICES"
              .formatted(ordinal, count));
    }
    return Driver.get().getInt(Call.DEVICE, ordinal);
  }
}
