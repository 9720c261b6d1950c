package dev.remora.internal.cuda;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Checks that a range is all in one GPU's memory. A NIC would refuse a bad range, but a copy might
 * overwrite host memory.
 */
final class Allocations {
  private Allocations() {}

  /** The context must be current. A range may span segments that were mapped side by side. */
  static boolean check(GpuContext gpu, long address, long size) {
    long at = address;
    do {
      at = endOfSegment(gpu, at, address, size);
    } while (at < address + size);
    return true;
  }

  private static long endOfSegment(GpuContext gpu, long at, long address, long size) {
    Driver driver = gpu.driver;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment base = arena.allocate(ValueLayout.JAVA_LONG);
      MemorySegment bytes = arena.allocate(ValueLayout.JAVA_LONG);
      if (driver.tryCall(Call.ADDRESS_RANGE, base, bytes, at) != 0) {
        throw refusal(
            address,
            size,
            at == address
                ? "the driver knows no such address; use register for host memory"
                : "its allocation ends after " + (at - address) + " bytes");
      }
      if (driver.getInt(Call.POINTER_ATTRIBUTE, Cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, at)
              != Cu.CU_MEMORYTYPE_DEVICE
          || driver.getInt(Call.POINTER_ATTRIBUTE, Cu.CU_POINTER_ATTRIBUTE_IS_MANAGED, at) != 0) {
        throw refusal(
            address,
            size,
            "it is host or managed memory; use register for the first, and cuMemAlloc in place of"
                + " the second");
      }
      int home = driver.getInt(Call.POINTER_ATTRIBUTE, Cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, at);
      if (home != gpu.ordinal) {
        throw refusal(address, size, "it is on GPU %d, not on GPU %d".formatted(home, gpu.ordinal));
      }
      syncMemops(driver, at, arena);
      return Math.max(
          at + 1, base.get(ValueLayout.JAVA_LONG, 0) + bytes.get(ValueLayout.JAVA_LONG, 0));
    }
  }

  /**
   * Makes the user's synchronous copies end before they return, because neither a NIC nor Remora's
   * stream waits for them. Memory from {@code cuMemMap} has no such attribute, so there it is set
   * for the whole context, which drivers can do from CUDA 12.1 on.
   */
  private static void syncMemops(Driver driver, long at, Arena arena) {
    MemorySegment on = arena.allocateFrom(ValueLayout.JAVA_INT, 1);
    if (driver.tryCall(Call.SET_POINTER_ATTRIBUTE, on, Cu.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, at)
        != 0) {
      int flags = driver.getInt(Call.CONTEXT_FLAGS);
      if ((flags & Cu.CU_CTX_SYNC_MEMOPS) == 0) {
        driver.tryCall(Call.SET_CONTEXT_FLAGS, flags | Cu.CU_CTX_SYNC_MEMOPS);
      }
    }
  }

  static TransportException refusal(long address, long size, String why) {
    return new TransportException(
        Fault.INVALID,
        "cannot register %d bytes at 0x%x as GPU memory: %s".formatted(size, address, why));
  }
}
