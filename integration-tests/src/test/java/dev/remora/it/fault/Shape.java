package dev.remora.it.fault;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The ways to say one move: each takes all of the source to the start of the target. */
enum Shape {
  PLAIN,
  LIST,
  ROWS,
  BATCH,
  SEQUENCE;

  private static final int PIECES = 5;

  RdmaOp of(Operation.Kind kind, RdmaBuffer source, RdmaBuffer target) {
    long size = source.size();
    List<RdmaBuffer> sources = cut(source, size);
    List<RdmaBuffer> targets = cut(target, size);
    List<RdmaOp> parts =
        IntStream.range(0, PIECES)
            .mapToObj(i -> plain(kind, sources.get(i), targets.get(i)))
            .toList();
    return switch (this) {
      case BATCH -> RdmaOp.batch(parts);
      case SEQUENCE -> RdmaOp.sequence(parts);
      case LIST, ROWS ->
          switch (kind) {
            case PUT -> RdmaOp.put(sources, target);
            case GET -> this == LIST ? RdmaOp.get(source, targets) : rows(source, target);
            case COPY -> RdmaOp.copy(source, target);
          };
      case PLAIN -> plain(kind, source, target);
    };
  }

  private static RdmaOp plain(Operation.Kind kind, RdmaBuffer source, RdmaBuffer target) {
    return switch (kind) {
      case PUT -> RdmaOp.put(source, target);
      case GET -> RdmaOp.get(source, target);
      case COPY -> RdmaOp.copy(source, target);
    };
  }

  /** As many rows as divide the size, up to 200, the last first. */
  private static RdmaOp rows(RdmaBuffer source, RdmaBuffer target) {
    long count =
        LongStream.rangeClosed(1, 200).filter(it -> source.size() % it == 0).max().orElseThrow();
    long rowSize = source.size() / count;
    long[] offsets = LongStream.range(0, count).map(row -> (count - 1 - row) * rowSize).toArray();
    return RdmaOp.getRows(source, offsets, (int) rowSize, target, offsets);
  }

  private static List<RdmaBuffer> cut(RdmaBuffer buffer, long size) {
    return IntStream.range(0, PIECES)
        .mapToObj(i -> buffer.slice(size * i / PIECES, size * (i + 1) / PIECES - size * i / PIECES))
        .toList();
  }
}
