package dev.remora.internal.op;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.value.Action;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.Handle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbours in a batch that move equally few bytes between the same two grants. They go as the
 * rows of one transfer, which costs far less than one each, and so they end alike.
 */
record Run(List<RdmaOp> parts, int from, int to) {
  /** A connection that breaks under a run leaves all of it unknown. */
  private static final int MOST_PARTS = 256;

  private static final long MOST_BYTES = 4096;

  /** The longest run that starts at a part. It is that part alone if nothing can join it. */
  static Run at(List<RdmaOp> parts, int from) {
    int to = from + 1;
    Action.Move first = plainMove(parts.get(from));
    if (first != null) {
      int limit = Math.min(parts.size(), from + MOST_PARTS);
      while (to < limit && alike(first, plainMove(parts.get(to)))) {
        to++;
      }
    }
    return new Run(parts, from, to);
  }

  int size() {
    return to - from;
  }

  Action.Move move(int index) {
    return (Action.Move) VALUES.actionOf(parts.get(from + index));
  }

  /** Gives each part its result, from that of the transfer. */
  void spread(RdmaResult whole, RdmaResult[] results) {
    long bytes = move(0).source().size();
    for (int i = from; i < to; i++) {
      results[i] =
          switch (whole) {
            case RdmaResult.Completed it ->
                VALUES.completed(parts.get(i).tag(), bytes, it.transport());
            case RdmaResult.Failed it ->
                i == from
                    ? it
                    : Failures.of(
                        parts.get(i),
                        Failures.faultOf(it),
                        Failures.touched(it),
                        "it went together with part " + from + ": " + it.message());
          };
    }
  }

  private static Action.@Nullable Move plainMove(RdmaOp part) {
    return VALUES.actionOf(part) instanceof Action.Move move
            && move.notice() == null
            && VALUES.timeoutNanosOf(part) == 0
            && move.source().size() > 0
            && move.source().size() <= Math.min(MOST_BYTES, move.target().size())
        ? move
        : null;
  }

  private static boolean alike(Action.Move one, Action.@Nullable Move other) {
    return other != null
        && one.kind() == other.kind()
        && one.source().size() == other.source().size()
        && sameGrant(one.source(), other.source())
        && sameGrant(one.target(), other.target());
  }

  private static boolean sameGrant(Handle one, Handle other) {
    return one.owner().incarnation() == other.owner().incarnation()
        && one.grant().equals(other.grant());
  }
}
