package dev.remora.internal.submit;

import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.Pieces;
import java.util.ArrayList;
import java.util.List;

/** Turns the handles at this node's end of an operation into the pieces of a transfer. */
final class LocalRanges {
  private LocalRanges() {}

  /** The ranges of a gather or a scatter, which fill {@code far} one after the other. */
  static Pieces ofList(List<Handle> near, Handle far, boolean areTargets, Pins pins) {
    List<Pieces.Range> ranges = new ArrayList<>(near.size());
    long done = 0;
    for (Handle handle : near) {
      Grant grant = pins.acquire(handle, areTargets);
      long length = Math.min(handle.size(), far.size() - done);
      if (length > 0) {
        ranges.add(new Pieces.Range(grant, handle.offset(), far.offset() + done, length));
      }
      done += length;
    }
    return ranges.isEmpty() ? nothingOf(far) : new Pieces.Scattered(ranges);
  }

  static Pieces ofRows(Action.Rows rows, Pins pins) {
    Grant target = pins.acquire(rows.target(), true);
    return rows.offsets().length == 0 || rows.rowSize() == 0
        ? nothingOf(rows.source())
        : new Pieces.Rows(
            target,
            rows.target().offset(),
            rows.targetOffsets(),
            rows.source().offset(),
            rows.offsets(),
            rows.rowSize());
  }

  /**
   * The NIC that all pieces are placed on. If they have none in common it is the main one, which
   * serves every region.
   */
  static int nicOf(Pieces pieces) {
    int nic = pieces.local(0).nic();
    return nic != 0
            && pieces instanceof Pieces.Scattered many
            && many.ranges().stream().anyMatch(it -> it.local().nic() != nic)
        ? 0
        : nic;
  }

  /** Moving nothing still shows whether the far handle lives. */
  private static Pieces nothingOf(Handle far) {
    return new Pieces.Range(Grant.NONE, 0, far.offset(), 0);
  }
}
