package dev.remora.internal.transport.spi;

import dev.remora.internal.transport.memory.GrantRef;
import java.lang.foreign.MemorySegment;

/**
 * Runs a small operation on a peer's mapped memory on the calling thread, with no system call and
 * under the same revocation protocol as a chunk. Thread-safe, also during and after the close of
 * its link. The caller has pinned and checked the local end, which is host memory.
 */
public interface DirectAccess {
  /** The longest move that a caller's thread does itself. */
  long MAX_BYTES = 4096;

  /** How a direct operation ended. */
  enum Outcome {
    DONE,
    /** Nothing was touched. The caller queues the operation, and gets any refusal from there. */
    DECLINED,
    /** Memory at one end was closed or truncated. Some bytes may have moved. */
    BAD_MEMORY,
    /** The peer ended during the operation, which may have run. */
    LOST
  }

  Outcome move(
      boolean write,
      MemorySegment local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length);

  /** Stores what the word held in {@code previous[0]}, if the outcome is {@code DONE}. */
  Outcome atomic(
      Verb verb, GrantRef remote, long offset, long operand, long update, long[] previous);
}
