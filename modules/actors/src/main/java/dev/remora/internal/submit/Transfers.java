package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.staging.GpuEnds;
import dev.remora.internal.transport.base.TransportException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the transfers that this node runs itself. Each pins its grants and has a place in the
 * backlog, so the caller must queue or release it. Any thread may call this.
 */
record Transfers(Node node, Paths paths, Placement placement, OpTransfer.Fallback fallback) {

  /** The transfer of one checked operation. If that is refused, this throws, with nothing begun. */
  OpTransfer of(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    return new TransferBuilder(this, op, deadlineNanos, onResult).of(actionOf(op), 0);
  }

  /**
   * The transfer of a step that a path can take before its turn, behind {@code leader} if there is
   * one. Null, with nothing begun, for any other step, and for one that would be refused now.
   */
  @Nullable OpTransfer ofStep(
      RdmaOp step, @Nullable OpTransfer leader, long deadlineNanos, Consumer<RdmaResult> onResult) {
    Action action = actionOf(step);
    if (action instanceof Action.Group
        || action instanceof Action.Broadcast
        || (leader != null && !leader.mayLead())
        || RdmaInternals.timeoutNanosOf(step) != 0
        || Placement.inboxOf(action).isPresent()
        || GpuEnds.haveGpu(action)
        || !node.is(placement.runner(action))) {
      return null;
    }
    OpTransfer transfer;
    try {
      Checks.check(action);
      transfer = of(step, deadlineNanos, onResult);
    } catch (TransportException refused) {
      // It is tried again in its turn, and fails then if it must.
      return null;
    }
    if (RailedMove.suits(transfer) || (leader != null && !leader.path.equals(transfer.path))) {
      transfer.release();
      return null;
    }
    if (leader != null) {
      transfer.runAfter(leader);
    }
    return transfer;
  }

  /** One transfer for all of a run. Null, with nothing begun, if its parts must go one by one. */
  @Nullable OpTransfer ofRun(MoveRun run, long deadlineNanos, Consumer<RdmaResult> onResult) {
    Action.Move first = run.first();
    if (!node.is(placement.runner(first)) || first.target().readOnly() || GpuEnds.haveGpu(first)) {
      return null;
    }
    try {
      OpTransfer transfer =
          new TransferBuilder(this, run.parts().get(run.from()), deadlineNanos, onResult).of(run);
      if (transfer.tryCarryParts(run.size())) {
        return transfer;
      }
      transfer.release();
    } catch (TransportException refused) {
      // Each part gets its own refusal.
    }
    return null;
  }
}
