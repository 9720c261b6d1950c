package dev.remora.internal.transport.spi;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.memory.Pieces;

/**
 * The part of a transfer that is one request to a {@link Link}: part of one piece, or some whole
 * pieces. Instances are reused. The accessors without an index are for a chunk of one piece.
 *
 * <p>The local end has been checked and is pinned. The remote end is as the handle gave it, and is
 * not to be trusted: the link, or its peer, checks key, range and access, also for zero bytes, and
 * an atomic's alignment.
 */
public interface Chunk {
  Verb verb();

  /** All pieces of the transfer, of which this chunk has {@link #pieces} from {@link #first} on. */
  Pieces ofTransfer();

  int first();

  int pieces();

  /** The local grant, which is empty for an atomic. */
  default Grant local() {
    return local(0);
  }

  default Grant local(int piece) {
    return ofTransfer().local(first() + piece);
  }

  /** The offset from the start of the local grant. */
  default long localOffset() {
    return localOffset(0);
  }

  long localOffset(int piece);

  /** Whether some local bytes are a GPU's, which a CPU must not touch. Only a NIC gets those. */
  default boolean hasGpuMemory() {
    return ofTransfer().hasGpuMemory();
  }

  /** False if the first local range's arena is closed, or its file truncated. */
  default boolean hasUsableLocalEnd() {
    return MemoryFaults.isUsable(local().memory(), localOffset(), length(0));
  }

  GrantRef remote();

  /** The offset from the start of the remote grant. */
  default long remoteOffset() {
    return remoteOffset(0);
  }

  long remoteOffset(int piece);

  /** The bytes of all pieces. */
  long length();

  long length(int piece);

  /** What an atomic adds, or expects. */
  long operand();

  /** What a compare-and-swap stores. */
  long update();

  /** Gives an atomic its result, before it is reported as done. */
  void setPrevious(long value);

  /**
   * Whether this chunk depends on the one posted just before. It must then see that chunk's effects
   * at both ends, and is {@code NOT_RUN} unless that chunk is {@code DONE}.
   */
  boolean isFenced();

  /** Whether this is a read that must reach the peer's memory behind all earlier writes. */
  boolean flushesWrites();
}
