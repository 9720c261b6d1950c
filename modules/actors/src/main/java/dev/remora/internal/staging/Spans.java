package dev.remora.internal.staging;

import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The pairs of equally long ranges that a put or a get is made of. They are handed out in chunks.
 */
final class Spans {
  /** The most spans that fit one forwarded batch. */
  static final int MOST_IN_CHUNK = 100;

  record Span(Handle source, Handle target) {
    long size() {
      return source.size();
    }

    Span slice(long offset, long size) {
      return new Span(source.slice(offset, size), target.slice(offset, size));
    }
  }

  final long bytes;
  final int count;
  private final IntFunction<Span> spanAt;
  private int next;
  private long cut;

  private Spans(long bytes, int count, IntFunction<Span> spanAt) {
    this.bytes = bytes;
    this.count = count;
    this.spanAt = spanAt;
  }

  /** The spans of a checked put or get. */
  static Spans of(Action action) {
    return switch (action) {
      case Action.Move it -> of(pairs(List.of(it.source()), it.target(), true));
      case Action.Gather it -> of(pairs(it.sources(), it.target(), true));
      case Action.Scatter it -> of(pairs(it.targets(), it.source(), false));
      case Action.Rows it ->
          new Spans(
              (long) it.offsets().length * it.rowSize(), it.offsets().length, row -> row(it, row));
      default -> throw new IllegalArgumentException(action + " is no put or get");
    };
  }

  private static Spans of(List<Span> all) {
    return new Spans(all.stream().mapToLong(Span::size).sum(), all.size(), all::get);
  }

  private static List<Span> pairs(List<Handle> many, Handle one, boolean manyAreSources) {
    List<Span> spans = new ArrayList<>(many.size());
    long at = 0;
    for (Handle handle : many) {
      long size = Math.min(handle.size(), one.size() - at);
      Handle own = handle.slice(0, size);
      Handle other = one.slice(at, size);
      spans.add(manyAreSources ? new Span(own, other) : new Span(other, own));
      at += size;
    }
    return spans;
  }

  private static Span row(Action.Rows rows, int row) {
    long[] targetOffsets = rows.targetOffsets();
    long to = targetOffsets == null ? (long) row * rows.rowSize() : targetOffsets[row];
    return new Span(
        rows.source().slice(rows.offsets()[row], rows.rowSize()),
        rows.target().slice(to, rows.rowSize()));
  }

  /** The next spans, of that many bytes at the most; none at the end. */
  synchronized List<Span> cut(long room) {
    List<Span> chunk = new ArrayList<>();
    for (long left = room; next < count && chunk.size() < MOST_IN_CHUNK; ) {
      Span span = spanAt.apply(next);
      long size = Math.min(span.size() - cut, left);
      if (size == 0 && span.size() > 0) {
        break;
      }
      chunk.add(span.slice(cut, size));
      left -= size;
      cut += size;
      if (cut == span.size()) {
        next++;
        cut = 0;
      }
    }
    return chunk;
  }
}
