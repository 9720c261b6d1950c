package dev.remora.internal.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.SymbolLookup;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Uses this machine's GPUs as an application would: it keeps their primary contexts, and frees
 * nothing. Constants and layouts are those of {@code cuda.h}.
 */
final class RealDriver implements TestDriver {
  private static final int ALLOCATION_TYPE_PINNED = 1;
  private static final int LOCATION_TYPE_DEVICE = 1;
  private static final int ACCESS_READ_WRITE = 3;
  private static final StructLayout ALLOCATION_PROP =
      MemoryLayout.structLayout(
          JAVA_INT.withName("type"),
          JAVA_INT.withName("requestedHandleTypes"),
          JAVA_INT.withName("locationType"),
          JAVA_INT.withName("locationId"),
          ADDRESS.withName("win32HandleMetaData"),
          JAVA_BYTE.withName("compressionType"),
          JAVA_BYTE.withName("gpuDirectRDMACapable"),
          MemoryLayout.paddingLayout(6));

  private static RealDriver loaded;

  private final SymbolLookup library = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());

  private RealDriver() {
    call("cuInit", 0);
  }

  static synchronized RealDriver get() {
    if (loaded == null) {
      loaded = new RealDriver();
    }
    return loaded;
  }

  @Override
  public long allocate(int ordinal, long bytes) {
    return inContext(ordinal, () -> zeroed(fetch("cuMemAlloc_v2", bytes), bytes));
  }

  /** New zeros from the stream-ordered pool. */
  long allocateFromPool(int ordinal, long bytes) {
    return inContext(ordinal, () -> zeroed(fetch("cuMemAllocAsync", bytes, 0L), bytes));
  }

  @Override
  public long map(int ordinal, long segmentBytes, int segments) {
    long bytes = segmentBytes * segments;
    return inContext(
        ordinal,
        () -> {
          long start = fetch("cuMemAddressReserve", bytes + granularity(), 0L, 0L, 0L);
          for (long at = start; at < start + bytes; at += segmentBytes) {
            long handle = fetch("cuMemCreate", segmentBytes, properties(ordinal), 0L);
            call("cuMemMap", at, segmentBytes, 0L, handle, 0L);
          }
          MemorySegment access =
              Arena.ofAuto()
                  .allocateFrom(JAVA_INT, LOCATION_TYPE_DEVICE, ordinal, ACCESS_READ_WRITE);
          call("cuMemSetAccess", start, bytes, access, 1L);
          return zeroed(start, bytes);
        });
  }

  @Override
  public long granularity() {
    return fetch("cuMemGetAllocationGranularity", properties(0), 0);
  }

  @Override
  public MemorySegment read(long address, long size) {
    MemorySegment bytes = Arena.ofAuto().allocate(size);
    inContext(0, () -> size == 0 ? 0 : call("cuMemcpyDtoH_v2", bytes, address, size));
    return bytes;
  }

  @Override
  public void write(long address, MemorySegment bytes) {
    long size = bytes.byteSize();
    inContext(0, () -> size == 0 ? 0 : call("cuMemcpyHtoD_v2", address, bytes, size));
  }

  /** Runs calls in a GPU's primary context, and waits until their work has ended. */
  long inContext(int ordinal, LongSupplier calls) {
    int device = (int) fetch("cuDeviceGet", ordinal);
    call("cuCtxPushCurrent_v2", fetch("cuDevicePrimaryCtxRetain", device));
    try {
      long result = calls.getAsLong();
      call("cuStreamSynchronize", 0L);
      return result;
    } finally {
      fetch("cuCtxPopCurrent_v2");
    }
  }

  private long zeroed(long address, long bytes) {
    call("cuMemsetD8_v2", address, 0, bytes);
    return address;
  }

  private static MemorySegment properties(int ordinal) {
    MemorySegment properties = Arena.ofAuto().allocate(ALLOCATION_PROP);
    properties.set(JAVA_INT, offsetOf("type"), ALLOCATION_TYPE_PINNED);
    properties.set(JAVA_INT, offsetOf("locationType"), LOCATION_TYPE_DEVICE);
    properties.set(JAVA_INT, offsetOf("locationId"), ordinal);
    properties.set(JAVA_BYTE, offsetOf("gpuDirectRDMACapable"), (byte) 1);
    return properties;
  }

  private static long offsetOf(String field) {
    return ALLOCATION_PROP.byteOffset(MemoryLayout.PathElement.groupElement(field));
  }

  /** For a function whose first parameter gets a number of up to eight bytes. */
  private long fetch(String function, Object... others) {
    MemorySegment out = Arena.ofAuto().allocate(JAVA_LONG);
    call(function, Stream.concat(Stream.of(out), Stream.of(others)).toArray());
    return out.get(JAVA_LONG, 0);
  }

  private int call(String function, Object... arguments) {
    MemoryLayout[] parameters =
        Stream.of(arguments)
            .map(it -> it instanceof Integer ? JAVA_INT : it instanceof Long ? JAVA_LONG : ADDRESS)
            .toArray(MemoryLayout[]::new);
    int result;
    try {
      result =
          (int)
              Downcalls.of(library, function, FunctionDescriptor.of(JAVA_INT, parameters))
                  .invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
    assertThat(result).as("the CUresult of %s", function).isZero();
    return result;
  }
}
