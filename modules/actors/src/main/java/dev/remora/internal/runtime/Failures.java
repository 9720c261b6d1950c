package dev.remora.internal.runtime;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/** Builds the failed result of an operation. The parts of a group fail in the same way. */
public final class Failures {
  private Failures() {}

  public static RdmaResult.Failed of(RdmaOp op, Fault fault, boolean touched, String detail) {
    Action action = actionOf(op);
    List<RdmaOp> ops = RdmaInternals.resultPartsOf(action);
    List<RdmaResult> parts =
        ops.isEmpty() ? List.of() : new FailedParts(ops, fault, touched, detail);
    return RdmaInternals.failed(op.tag(), fault, touched, action + " failed: " + detail, parts);
  }

  /** For an operation that has shared the fault and the outcome of {@code cause}. */
  public static RdmaResult.Failed sharing(RdmaOp op, RdmaResult.Failed cause, String context) {
    return of(op, faultOf(cause), touched(cause), context + cause.message());
  }

  /** The same failure with another outcome, and without parts. */
  public static RdmaResult.Failed withOutcome(RdmaResult.Failed failed, boolean touched) {
    return RdmaInternals.failed(failed.tag(), faultOf(failed), touched, failed.message());
  }

  public static Fault faultOf(RdmaResult.Failed failed) {
    return Fault.valueOf(failed.reason().name());
  }

  /** Whether the result's operation may have changed anything. */
  public static boolean touched(RdmaResult result) {
    return !(result instanceof RdmaResult.Failed failed)
        || failed.outcome() == RdmaResult.Outcome.UNKNOWN;
  }

  /** For an operation that was never started. */
  public static RdmaResult.Failed refused(RdmaOp op, TransportException why) {
    return of(op, why.fault(), false, why.getMessage());
  }

  /** For a request that is no operation. */
  public static RdmaResult.Failed refused(TransportException why) {
    return RdmaInternals.failed(0, why.fault(), false, why.getMessage());
  }

  /** Makes each part's failure when it is read, so that refusing a huge batch costs nothing. */
  private static final class FailedParts extends AbstractList<RdmaResult> implements RandomAccess {
    private final List<RdmaOp> ops;
    private final Fault fault;
    private final boolean touched;
    private final String detail;

    FailedParts(List<RdmaOp> ops, Fault fault, boolean touched, String detail) {
      this.ops = ops;
      this.fault = fault;
      this.touched = touched;
      this.detail = detail;
    }

    @Override
    public RdmaResult get(int index) {
      return Failures.of(ops.get(index), fault, touched, detail);
    }

    @Override
    public int size() {
      return ops.size();
    }
  }
}
