package dev.remora.internal.transport.local;

import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;

/**
 * The loops for a chunk of several whole rows. Asking {@link Chunk} for each row's grant and
 * offsets costs about as much as copying a short row, so these read the arrays.
 */
final class RowCopies {
  private RowCopies() {}

  static boolean fit(Chunk chunk, Pieces.Rows rows, long grantBytes) {
    long[] offsets = rows.remoteOffsets();
    long start = rows.remoteStart();
    long last = grantBytes - rows.rowBytes();
    long signs = last;
    for (int i = chunk.first(), end = i + chunk.pieces(); i < end; i++) {
      long offset = start + offsets[i];
      signs |= offset | (last - offset);
    }
    return signs >= 0;
  }

  static void copy(Chunk chunk, Pieces.Rows rows, MemorySegment far, long grantStart) {
    boolean write = chunk.verb() == Verb.WRITE;
    MemorySegment near = rows.local().memory();
    long[] offsets = rows.remoteOffsets();
    long[] localOffsets = rows.localOffsets();
    long from = grantStart + rows.remoteStart();
    long to = rows.localStart();
    long bytes = rows.rowBytes();
    for (int i = chunk.first(), end = i + chunk.pieces(); i < end; i++) {
      long at = to + (localOffsets == null ? i * bytes : localOffsets[i]);
      if (write) {
        MemorySegment.copy(near, at, far, from + offsets[i], bytes);
      } else {
        MemorySegment.copy(far, from + offsets[i], near, at, bytes);
      }
    }
  }
}
