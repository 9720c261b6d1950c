package dev.remora.internal.transport;

import java.lang.foreign.MemorySegment;

/**
 * The loops for a work of several whole rows. Asking {@link Work} for each row's grant and offsets
 * costs about as much as copying a short row, so these read the arrays.
 */
final class RowCopies {
  private RowCopies() {}

  static boolean fit(Work work, Pieces.Rows rows, long grantBytes) {
    long[] offsets = rows.remoteOffsets();
    long start = rows.remoteStart();
    long last = grantBytes - rows.rowBytes();
    long signs = last;
    for (int i = work.first, end = i + work.count; i < end; i++) {
      long offset = start + offsets[i];
      signs |= offset | (last - offset);
    }
    return signs >= 0;
  }

  static void copy(Work work, Pieces.Rows rows, MemorySegment far, long grantStart) {
    boolean write = work.verb == Verb.WRITE;
    MemorySegment near = rows.local().memory();
    long[] offsets = rows.remoteOffsets();
    long[] localOffsets = rows.localOffsets();
    long from = grantStart + rows.remoteStart();
    long to = rows.localStart();
    long bytes = rows.rowBytes();
    for (int i = work.first, end = i + work.count; i < end; i++) {
      long at = to + (localOffsets == null ? i * bytes : localOffsets[i]);
      if (write) {
        MemorySegment.copy(near, at, far, from + offsets[i], bytes);
      } else {
        MemorySegment.copy(far, from + offsets[i], near, at, bytes);
      }
    }
  }
}
