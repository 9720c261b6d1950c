package dev.remora.internal.transport.spi;

import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;

/**
 * What a link can do beyond one range a chunk. The transfer queue makes up for the rest.
 *
 * @param ranges the most pieces in a chunk whose remote ranges adjoin
 * @param rows the most pieces in any other chunk
 * @param atomics what runs the link's atomics
 * @param fences whether the link takes {@linkplain Chunk#isFenced() fenced} chunks
 * @param gpuMemory whether its writes and reads reach GPU memory
 */
public record Abilities(int ranges, int rows, Atomics atomics, boolean fences, boolean gpuMemory) {
  /** One range a chunk, and atomics by a CPU. */
  public static final Abilities PLAIN = new Abilities(1, 1, Atomics.CPU, false, false);

  /** Any pieces, and atomics by a CPU. */
  public static final Abilities COPYING =
      new Abilities(Integer.MAX_VALUE, Integer.MAX_VALUE, Atomics.CPU, false, false);

  /** A NIC's atomics are not atomic against a CPU's, so each grant names one of the two. */
  public enum Atomics {
    CPU,
    NIC,
    NONE
  }

  public int maxPieces(Pieces pieces) {
    return pieces.isOneRemoteRange() ? ranges : rows;
  }

  /** False for an atomic that must run in another place, and for GPU memory that must be staged. */
  public boolean reaches(Verb verb, Pieces pieces, GrantRef remote) {
    return verb.isAtomic()
        ? atomics == (remote.nicAtomics() ? Atomics.NIC : Atomics.CPU)
        : gpuMemory || !(remote.home().isGpu() || pieces.hasGpuMemory());
  }
}
