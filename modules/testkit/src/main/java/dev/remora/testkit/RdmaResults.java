package dev.remora.testkit;

import static dev.remora.RdmaInternals.actionOf;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaEvent;
import dev.remora.RdmaException;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.submit.Parts;
import dev.remora.internal.transport.base.Fault;
import java.util.List;

/**
 * Makes the results that only Remora otherwise makes, to test an actor without running anything.
 */
public final class RdmaResults {
  private RdmaResults() {}

  /** A transfer's result, over the transport {@code local}. */
  public static RdmaResult.Completed completed(long tag, long bytes) {
    return completed(tag, bytes, "local");
  }

  /** A transfer's result. */
  public static RdmaResult.Completed completed(long tag, long bytes, String transport) {
    return RdmaInternals.completed(tag, bytes, requireNonNull(transport, "transport"));
  }

  /** The result of an atomic that found {@code previous}. */
  public static RdmaResult.Completed atomic(long tag, long previous) {
    return RdmaInternals.completed(tag, Long.BYTES, "local", previous, List.of());
  }

  /** A failure. */
  public static RdmaResult.Failed failed(
      long tag, RdmaResult.Reason reason, RdmaResult.Outcome outcome) {
    return RdmaInternals.failed(
        tag,
        Fault.valueOf(reason.name()),
        requireNonNull(outcome, "outcome") == RdmaResult.Outcome.UNKNOWN,
        "a failure that a test made");
  }

  /** The result that a batch, sequence or broadcast has if its parts have these results. */
  public static RdmaResult ofParts(RdmaOp batchOrSequence, List<? extends RdmaResult> parts) {
    Action action = actionOf(batchOrSequence);
    if (!(action instanceof Action.Group || action instanceof Action.Broadcast)
        || RdmaInternals.resultPartsOf(action).size() != parts.size()) {
      throw new IllegalArgumentException(
          batchOrSequence
              + " is no batch or sequence of "
              + parts.size()
              + " parts, and no broadcast to so many");
    }
    return Parts.sum(batchOrSequence, List.copyOf(parts).toArray(RdmaResult[]::new));
  }

  /** An event of a fetch that has so many bytes. */
  public static RdmaEvent.Progress progress(RdmaPublication publication, long bytes) {
    return RdmaInternals.progress(RdmaInternals.publicationOf(publication), bytes);
  }

  /** The exception with which a stage reports that failure. */
  public static RdmaException exception(RdmaResult.Failed failure) {
    return RdmaInternals.exception(failure, null);
  }
}
