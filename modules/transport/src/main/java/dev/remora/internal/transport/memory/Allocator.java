package dev.remora.internal.transport.memory;

import dev.remora.internal.transport.base.Fault;

/** A source of native memory. If it is a device, only the device's owner calls it. */
public interface Allocator {
  /**
   * Returns {@code size} zeroed bytes (zero or more), aligned to at least 64, and to a page or a
   * huge page if they are as large as one.
   *
   * @throws TransportException with {@link Fault#OUT_OF_MEMORY} if there is no such memory
   */
  Block allocate(long size);
}
