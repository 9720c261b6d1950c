package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;

import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.verbs.raw.IbvSge;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Takes the first bytes of each receive, for a provider that copies small messages with the CPU.
 * The CPU cannot use a grant's iova, and would crash on a segment that its user has closed. This
 * memory is registered at its real address, and stays open.
 */
record ReceiveHeads(MemoryRegion region, int bytesEach) {
  /** Leaves it to {@code undo} to free the memory if the caller then fails. */
  static ReceiveHeads create(ProtectionDomain domain, int count, int bytesEach, Undo undo) {
    MemorySegment memory = Arena.ofAuto().allocate((long) count * bytesEach);
    return new ReceiveHeads(
        undo.add(MemoryRegion.register(domain, memory, memory.address(), IBV_ACCESS_LOCAL_WRITE)),
        bytesEach);
  }

  /** Fills in the scatter entry for one receive's head. */
  void describe(int id, MemorySegment range) {
    IbvSge.ADDR.set(range, region.iova() + (long) id * bytesEach);
    IbvSge.LENGTH.set(range, bytesEach);
    IbvSge.LKEY.set(range, region.lkey());
  }

  /** Moves the head of a message of {@code length} bytes to its place; false if that has gone. */
  boolean tryCopy(int id, Receive receive, int length) {
    try {
      MemoryFaults.copy(
          region.memory(),
          (long) id * bytesEach,
          receive.grant().memory(),
          receive.offset(),
          Math.min(length, bytesEach));
      return true;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
  }

  void close() {
    region.close();
  }
}
