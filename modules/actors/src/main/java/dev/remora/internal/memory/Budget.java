package dev.remora.internal.memory;

import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;

/** Counts the bytes of all regions against {@code remora.limits.pinned-bytes}. */
final class Budget {
  private final long limit;
  private long used;

  Budget(long limit) {
    this.limit = limit;
  }

  void take(long size) {
    if (size < 0) {
      throw new TransportException(Fault.INVALID, "a region cannot have " + size + " bytes");
    }
    if (size > limit - used) {
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "a region of %d bytes does not fit: %d are in use of remora.limits.pinned-bytes = %d; release regions or raise the limit"
              .formatted(size, used, limit));
    }
    used += size;
  }

  void giveBack(long size) {
    used -= size;
  }
}
