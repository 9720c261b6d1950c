package dev.remora.internal.benchmarks.load;

import dev.remora.RdmaOp;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Gets all rows of a table, in a random order. */
public final class Rows implements Load {
  private final NodePair nodes;
  private final Case what;
  private final RegionPair regions;
  private final long[] offsets;
  private final RdmaOp op;
  private final MemorySegment table;

  Rows(NodePair nodes, Case what) {
    this.nodes = nodes;
    this.what = what;
    regions = nodes.allocate(what.regionBytes());
    offsets = offsets(what.size());
    op = regions.rows(offsets, Math.toIntExact(what.size()));
    table = Arena.ofAuto().allocate(what.regionBytes());
  }

  /** The same for the baseline. */
  public static long[] offsets(long rowBytes) {
    List<Long> rows = new ArrayList<>(LongStream.range(0, Case.ROWS).boxed().toList());
    Collections.shuffle(rows, new SplittableRandom(1));
    return rows.stream().mapToLong(row -> row * rowBytes).toArray();
  }

  /** Throws unless {@code packed} holds the table's rows at those offsets. */
  public static void check(MemorySegment table, long[] offsets, MemorySegment packed) {
    long size = packed.byteSize() / offsets.length;
    for (int row = 0; row < offsets.length; row++) {
      MemorySegment wanted = table.asSlice(offsets[row], size);
      MemorySegment got = packed.asSlice(row * size, size);
      if (wanted.mismatch(got) >= 0) {
        Mismatch.check("row " + row, Contents.sha256(wanted), "its copy", Contents.sha256(got));
      }
    }
  }

  @Override
  public void prepare(long seed) {
    regions.fillSource(Operation.GET, seed);
    Contents.fill(table, seed);
  }

  @Override
  public Round run(Duration time) {
    return nodes.await(ToManager.run(nodes, what, op, time)).times(Case.ROWS);
  }

  @Override
  public void check() {
    check(table, offsets, regions.own());
  }

  @Override
  public void close() {
    regions.release();
  }
}
