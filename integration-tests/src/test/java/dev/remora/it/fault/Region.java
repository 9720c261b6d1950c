package dev.remora.it.fault;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The model of one region: its bytes, cut into cells, and its handles. */
final class Region {
  static final int GUARD_BYTES = 64;

  private static final int[] CELL_BYTES = {
    16, 16, 200, 200, 4096, 4096, 9000, 70_000, 70_000, 300_000, 1_200_000, 3_200_000
  };

  enum State {
    LIVE,
    RELEASING,
    RELEASED
  }

  /** A range between two guards. One operation or check uses it at a time. */
  static final class Cell {
    final Region region;
    final long from;
    final long to;
    boolean busy;

    /** The range that an operation with an unknown outcome has left unknown, or null. */
    Hole hole;

    String lastEvent = "its creation";

    Cell(Region region, long from, long to) {
      this.region = region;
      this.from = from;
      this.to = to;
    }

    long size() {
      return to - from;
    }

    @Override
    public String toString() {
      return "bytes %d to %d of %s".formatted(from, to, region);
    }
  }

  /** It may change until {@code openThrough} has been revoked; never, if that is null. */
  record Hole(long from, long to, Handle openThrough) {
    boolean isSettled() {
      return openThrough == null || openThrough.revoked;
    }
  }

  final long number;
  final Child owner;
  final boolean registered;
  final MemorySegment expected;
  final List<Cell> cells = new ArrayList<>();
  final List<Handle> handles = new ArrayList<>();
  State state = State.LIVE;

  Region(long number, Child owner, SplittableRandom random) {
    this.number = number;
    this.owner = owner;
    registered = random.nextBoolean();
    int count = CELL_BYTES.length - (Pace.IS_EMULATED ? 2 : 0) - random.nextInt(3);
    long at = 0;
    for (int i = 0; i < count; i++) {
      long from = at + GUARD_BYTES;
      long to = from + CELL_BYTES[i] + random.nextInt(64);
      cells.add(new Cell(this, from, to));
      at = to + GUARD_BYTES;
    }
    expected = MemorySegment.ofArray(new byte[(int) at]);
  }

  long size() {
    return expected.byteSize();
  }

  /** Only the last few cells are large enough for several blocks of a broadcast. */
  Cell mostlyLargeCell(SplittableRandom random) {
    return Dice.pick(
        random, random.nextInt(4) == 0 ? cells : cells.subList(cells.size() - 2, cells.size()));
  }

  long checksum() {
    return Contents.checksum(expected, 0, 0, 0, size());
  }

  boolean isLive() {
    return state == State.LIVE && !owner.isGone();
  }

  @Override
  public String toString() {
    return "%s region %d on %s".formatted(registered ? "registered" : "allocated", number, owner);
  }
}
