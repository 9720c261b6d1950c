package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.staging.GpuEnds;
import dev.remora.internal.staging.Staging;
import dev.remora.internal.staging.Steps;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.RemoteCall;
import dev.remora.internal.wire.WireSizes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks an operation and starts it: on a path, on another node, or in steps. It has no state of
 * its own, so the manager and any caller's thread share it.
 */
public final class Router implements Runner, Steps {
  private final Node node;
  private final Paths paths;
  private final OpenInboxes inboxes;
  private final RemoteCallsRef remoteCalls;
  private final Broadcaster broadcaster;
  private final Placement placement;
  private final Staging staging;
  private final Transfers transfers;
  private final DirectOps direct;

  public Router(
      Node node,
      Paths paths,
      OpenInboxes inboxes,
      PooledMemory pooledMemory,
      RemoteCallsRef remoteCalls,
      Broadcaster broadcaster) {
    this.broadcaster = broadcaster;
    this.node = node;
    this.paths = paths;
    this.inboxes = inboxes;
    this.remoteCalls = remoteCalls;
    placement = new Placement(node);
    transfers = new Transfers(node, paths, placement, this::takeOver);
    direct = new DirectOps(node, paths, placement);
    staging = new Staging(pooledMemory, this);
  }

  @Override
  public void run(RdmaOp op, long nowNanos, Consumer<RdmaResult> onResult) {
    runBy(op, nowNanos + op.timeout().toNanos(), onResult);
  }

  @Override
  public void runBy(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    OpTransfer transfer = start(op, deadlineNanos, onResult);
    if (transfer != null) {
      transfer.path.add(transfer);
    }
  }

  @Override
  public void post(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    try {
      if (actionOf(op) instanceof Action.Send send) {
        OpMessage.start(node, paths, op, send, deadlineNanos, onResult);
      } else {
        OpTransfer transfer = transfers.of(op, deadlineNanos, onResult);
        transfer.path.add(transfer);
      }
    } catch (RuntimeException e) {
      onResult.accept(Failures.refused(op, TransportException.from(e)));
    }
  }

  @Override
  public void call(RemoteCall call, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (!remoteCalls.trySend(call, deadlineNanos, onResult)) {
      throw remoteCalls.refusal();
    }
  }

  /** Whether no operation is under way, here or on another node. */
  public boolean isIdle() {
    return paths.backlog() == 0
        && remoteCalls.open() == 0
        && staging.isIdle()
        && broadcaster.isIdle();
  }

  /** As {@link #start}, for a part of a batch or sequence with that deadline. */
  @Nullable OpTransfer startPart(RdmaOp part, long deadlineNanos, Consumer<RdmaResult> onResult) {
    long own = RdmaInternals.timeoutNanosOf(part);
    return start(
        part,
        own == 0
            ? deadlineNanos
            : deadlineNanos + Math.min(0, node.clock().nanoTime() + own - deadlineNanos),
        onResult);
  }

  /**
   * Has another node run all of a run. Returns false, with nothing begun, if its parts must go
   * apart.
   */
  boolean tryForward(MoveRun run, long deadlineNanos, Consumer<RdmaResult> onResult) {
    NodeId runner = placement.runner(run.first());
    RdmaOp first = run.parts().get(run.from());
    long limit = node.settings().limits().forwardedBytes();
    if (node.is(runner)
        || GpuEnds.haveGpu(run.first())
        || run.size() < MoveRun.FEWEST_TO_FORWARD
        || WireSizes.of(first, limit) + WireSizes.ofNumbers(2L * run.size()) > limit) {
      return false;
    }
    var call =
        new RemoteCall.EqualMoves(
            first,
            run.sourceOffsets(),
            run.targetOffsets(),
            runner,
            placement.partner(run.first()));
    return remoteCalls.trySend(call, deadlineNanos, onResult);
  }

  Placement placement() {
    return placement;
  }

  Transfers transfers() {
    return transfers;
  }

  DirectOps direct() {
    return direct;
  }

  /** Starts or refuses an operation. If it is one transfer, the caller queues that on its path. */
  private @Nullable OpTransfer start(RdmaOp op, long deadline, Consumer<RdmaResult> onResult) {
    try {
      return route(op, deadline, onResult);
    } catch (RuntimeException e) {
      onResult.accept(Failures.refused(op, TransportException.from(e)));
      return null;
    }
  }

  private @Nullable OpTransfer route(RdmaOp op, long deadline, Consumer<RdmaResult> onResult) {
    if (paths.refusesAll()) {
      throw node.shutDown();
    }
    Action action = actionOf(op);
    Checks.check(action);
    NodeId runner = placement.runner(action);
    Action.Notice notice = action.notice();
    long limit = node.settings().limits().forwardedBytes();
    if (!node.is(runner) && WireSizes.of(op, limit) <= limit) {
      call(new RemoteCall.Operation(op, runner, placement.partner(action)), deadline, onResult);
    } else if (action instanceof Action.Group group) {
      startGroup(op, group, deadline, onResult);
    } else if (!node.is(runner)) {
      throw new TransportException(
          Fault.OVERLOADED,
          "%s must run it, and its description is above remora.limits.forwarded-size = %d bytes; submit it there, or split it"
              .formatted(runner, limit));
    } else if (action instanceof Action.Broadcast) {
      broadcaster.run(op, deadline, onResult);
    } else if (action instanceof Action.Await wait) {
      inboxes.require(wait.inbox()).await(op, wait.total(), deadline, onResult);
    } else if (notice != null) {
      putThenSignal(op, notice, deadline, onResult);
    } else if (staging.takes(action)) {
      staging.start(op, placement.farEnd(action), placement.hasSource(action), deadline, onResult);
    } else if (action instanceof Action.Send send) {
      OpMessage.start(node, paths, op, send, deadline, onResult);
    } else if (!(action instanceof Action.Move move
        && StripedMove.tryStart(transfers, op, move, deadline, onResult))) {
      OpTransfer transfer = transfers.of(op, deadline, onResult);
      if (!RailedMove.suits(transfer)) {
        return transfer;
      }
      RailedMove.start(transfer, op, onResult);
    }
    return null;
  }

  private void startGroup(
      RdmaOp op, Action.Group group, long deadline, Consumer<RdmaResult> onResult) {
    int backlog = node.settings().limits().backlog();
    if (group.ordered()) {
      new Sequence(this, op, deadline, onResult).advance();
    } else if (group.parts().size() <= backlog) {
      new Batch(this, op, deadline, onResult).start();
    } else {
      throw new TransportException(
          Fault.OVERLOADED,
          "it has more parts than remora.limits.backlog = %d; split it".formatted(backlog));
    }
  }

  private void putThenSignal(
      RdmaOp op, Action.Notice notice, long deadline, Consumer<RdmaResult> onResult) {
    RdmaOp signal = RdmaOp.signal(RdmaInternals.inbox(notice.inbox()), notice.immediate());
    runBy(
        RdmaInternals.withAction(op, actionOf(op).withNotice(null)),
        deadline,
        moved -> {
          if (moved instanceof RdmaResult.Completed put) {
            runBy(signal, deadline, told -> onResult.accept(afterSignal(op, put, told)));
          } else {
            onResult.accept(moved);
          }
        });
  }

  private static RdmaResult afterSignal(RdmaOp op, RdmaResult.Completed put, RdmaResult told) {
    boolean touched = put.bytes() > 0 || Failures.touched(told);
    return told instanceof RdmaResult.Failed failed
        ? Failures.of(op, Failures.faultOf(failed), touched, failed.message())
        : put;
  }

  private void takeOver(RdmaOp op, NodeId far, long deadline, Consumer<RdmaResult> onResult) {
    Action action = actionOf(op);
    if (!(action instanceof Action.Atomic)) {
      staging.stage(op, far, placement.hasSource(action), deadline, onResult);
      return;
    }
    try {
      if (node.is(far)) {
        throw new TransportException(
            Fault.UNSUPPORTED, "this node's NIC refuses the atomics that it offered");
      }
      call(
          new RemoteCall.Operation(op, far, RemoteCall.Partner.of(far.incarnation())),
          deadline,
          onResult);
    } catch (TransportException e) {
      onResult.accept(Failures.refused(op, e));
    }
  }
}
