package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.runtime.Failures;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adjacent parts of a batch that move the same small size between the same two grants. They go as
 * the rows of one transfer, which costs far less than a transfer each, and share its outcome.
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never changed or compared.
record MoveRun(
    List<RdmaOp> parts, int from, Action.Move first, long[] sourceOffsets, long[] targetOffsets) {
  /** Bounded, because a broken connection leaves the outcome of the whole run unknown. */
  private static final int MOST_PARTS = 256;

  /** Shorter runs reach another node in fewer messages as parts of a {@link Bundle}. */
  static final int FEWEST_TO_FORWARD = 32;

  private static final long MOST_BYTES = 4096;

  /** The longest run that starts at a part, or null if the next part cannot join it. */
  static @Nullable MoveRun at(List<RdmaOp> parts, int from) {
    int most = Math.min(parts.size() - from, MOST_PARTS);
    if (most < 2
        || !(actionOf(parts.get(from)) instanceof Action.Move first)
        || first.source().size() == 0
        || first.source().size() > MOST_BYTES
        || joining(first, parts.get(from)) == null
        || joining(first, parts.get(from + 1)) == null) {
      return null;
    }
    long[] sources = new long[most];
    long[] targets = new long[most];
    for (int i = 0; i < most; i++) {
      Action.Move move = joining(first, parts.get(from + i));
      if (move == null) {
        return new MoveRun(
            parts, from, first, Arrays.copyOf(sources, i), Arrays.copyOf(targets, i));
      }
      sources[i] = move.source().offset();
      targets[i] = move.target().offset();
    }
    return new MoveRun(parts, from, first, sources, targets);
  }

  int size() {
    return sourceOffsets.length;
  }

  /**
   * Gives each part its result, from that of the transfer. Completed parts share one object, whose
   * tag {@link Parts} corrects.
   */
  void spread(RdmaResult whole, RdmaResult[] results) {
    switch (whole) {
      case RdmaResult.Completed it ->
          Arrays.fill(
              results,
              from,
              from + size(),
              RdmaInternals.completed(it.tag(), first.source().size(), it.transport()));
      case RdmaResult.Failed it -> {
        results[from] = it;
        for (int i = from + 1; i < from + size(); i++) {
          results[i] =
              Failures.sharing(parts.get(i), it, "it went together with part " + from + ": ");
        }
      }
    }
  }

  private static Action.@Nullable Move joining(Action.Move first, RdmaOp part) {
    return actionOf(part) instanceof Action.Move move
            && move.kind() == first.kind()
            && move.notice() == null
            && RdmaInternals.timeoutNanosOf(part) == 0
            && move.source().size() == first.source().size()
            && move.source().size() <= move.target().size()
            && sameGrant(first.source(), move.source())
            && sameGrant(first.target(), move.target())
        ? move
        : null;
  }

  @SuppressWarnings("ReferenceEquality") // Slices of one handle share these, which saves equals.
  private static boolean sameGrant(Handle one, Handle other) {
    return (one.grant() == other.grant() && one.owner() == other.owner())
        || (one.owner().incarnation() == other.owner().incarnation()
            && one.grant().equals(other.grant()));
  }
}
