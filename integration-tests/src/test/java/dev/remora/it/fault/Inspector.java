package dev.remora.it.fault;

import dev.remora.internal.transport.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Compares the nodes' memory with the model. */
final class Inspector {
  private final SplittableRandom random;
  private final Report report;

  Inspector(SplittableRandom random, Report report) {
    this.random = random;
    this.report = report;
  }

  /** Checks a cell that nothing else is using, with its guards, and then frees it. */
  void inspect(Region.Cell cell) {
    Region region = cell.region;
    cell.busy = region.isLive();
    if (!cell.busy) {
      return;
    }
    long from = cell.from - Region.GUARD_BYTES;
    long to = cell.to + Region.GUARD_BYTES;
    long holeFrom = cell.hole == null ? from : cell.hole.from();
    long holeTo = cell.hole == null ? from : cell.hole.to();
    long expected = Contents.checksum(region.expected, from, holeFrom, holeTo, to);
    region.owner.ask(
        "sum %d %d %d %d %d".formatted(region.number, from, holeFrom, holeTo, to),
        answer -> {
          report.check(
              "cell contents",
              answer.number() == expected,
              () ->
                  "%s, or their guards, differ from the model after %s"
                      .formatted(cell, cell.lastEvent));
          if (cell.hole == null ? random.nextInt(8) == 0 : cell.hole.isSettled()) {
            refill(cell);
          } else {
            cell.busy = false;
          }
        },
        () -> cell.busy = false);
  }

  /** Makes all of a cell known again, so that any late write shows. */
  private void refill(Region.Cell cell) {
    Region region = cell.region;
    if (!region.isLive()) {
      cell.busy = false;
      return;
    }
    if (cell.hole != null) {
      report.count("memory: unknown ranges settled");
      cell.hole = null;
    }
    long seed = random.nextLong();
    Bytes.fill(region.expected.asSlice(cell.from, cell.size()), seed);
    cell.lastEvent = "a refill";
    region.owner.ask(
        "fill %d %d %d %d".formatted(region.number, cell.from, cell.size(), seed),
        _ -> cell.busy = false,
        () -> cell.busy = false);
  }

  /** Checks every cell that is free. */
  void audit(Region region) {
    region.cells.stream().filter(cell -> !cell.busy).forEach(this::inspect);
  }

  /** Checks that registered memory has not changed since its release was acknowledged. */
  void inspectSealed(Region region) {
    var seal = Bytes.fill(MemorySegment.ofArray(new byte[(int) region.size()]), Contents.SEAL);
    long expected = Contents.checksum(seal, 0, 0, 0, region.size());
    region.owner.ask(
        "sum %d 0 0 0 %d".formatted(region.number, region.size()),
        answer ->
            report.check(
                "released memory",
                answer.number() == expected,
                () -> region + " changed after its release was acknowledged"));
  }
}
