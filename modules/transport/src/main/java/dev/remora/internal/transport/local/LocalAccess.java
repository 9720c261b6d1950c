package dev.remora.internal.transport.local;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Small operations within one node, on the calling thread. */
record LocalAccess(GrantTable grants) implements DirectAccess {
  @Override
  public Outcome move(
      boolean write,
      MemorySegment local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length) {
    Grant far =
        MemoryFaults.isUsable(local, localOffset, length)
            ? tryPin(remote, remoteOffset, length, write)
            : null;
    if (far == null) {
      return Outcome.DECLINED;
    }
    try {
      boolean copied =
          write
              ? MemoryFaults.tryCopy(local, localOffset, far.memory(), remoteOffset, length)
              : MemoryFaults.tryCopy(far.memory(), remoteOffset, local, localOffset, length);
      return copied ? Outcome.DONE : Outcome.BAD_MEMORY;
    } finally {
      far.release();
    }
  }

  @Override
  public Outcome atomic(
      Verb verb, GrantRef remote, long offset, long operand, long update, long[] previous) {
    Grant far = tryPin(remote, offset, Long.BYTES, true);
    if (far == null) {
      return Outcome.DECLINED;
    }
    try {
      MemorySegment memory = far.memory();
      if (far.hasNicAtomics()
          || !Words.isAligned(memory, offset)
          || !MemoryFaults.isUsable(memory, offset, Long.BYTES)) {
        return Outcome.DECLINED;
      }
      previous[0] = Words.apply(verb, memory, offset, operand, update);
      MemoryFaults.throwPending();
      return Outcome.DONE;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return Outcome.BAD_MEMORY;
    } finally {
      far.release();
    }
  }

  private @Nullable Grant tryPin(GrantRef remote, long offset, long length, boolean write) {
    Grant far = grants.find(remote.slot(), remote.key());
    return far != null && far.gpu() == null && far.allows(offset, length, write) && far.tryAcquire()
        ? far
        : null;
  }
}
