package dev.remora.internal.op;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.gpu.Ends;
import dev.remora.internal.gpu.Staging;
import dev.remora.internal.gpu.Steps;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.Loans;
import dev.remora.internal.peer.Routes;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.Action;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.value.Weights;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks an operation and sends it to the actor that sees it through. It has no state of its own,
 * so the manager and any caller's thread share it.
 */
public final class Router implements Runner, Steps {
  /** Takes an errand that has entered the gate for forwarded work. */
  @FunctionalInterface
  public interface Forwarder {
    void forward(Errand errand, long deadlineNanos, Consumer<RdmaResult> onResult);
  }

  private final Node node;
  private final Routes routes;
  private final OpenInboxes inboxes;
  private final Gate forwarded;
  private final Forwarder forwarder;
  private final Placement placement;
  private final Staging staging;
  private final TaskFactory tasks;

  public Router(
      Node node,
      Routes routes,
      OpenInboxes inboxes,
      Loans loans,
      Gate forwarded,
      Forwarder forwarder) {
    this.node = node;
    this.routes = routes;
    this.inboxes = inboxes;
    this.forwarded = forwarded;
    this.forwarder = forwarder;
    placement = new Placement(node);
    tasks = new TaskFactory(node, routes, placement, this::takeOver);
    staging = new Staging(loans, this);
  }

  @Override
  public void run(RdmaOp op, long nowNanos, Consumer<RdmaResult> onResult) {
    runBy(op, nowNanos + op.timeout().toNanos(), onResult);
  }

  @Override
  public void runBy(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    Task task = start(op, deadlineNanos, onResult, () -> {});
    if (task != null) {
      task.route().send(task);
    }
  }

  @Override
  public void post(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    Task task;
    try {
      task = tasks.taskFor(op, deadlineNanos, onResult);
    } catch (RuntimeException e) {
      onResult.accept(Failures.refused(op, TransportException.from(e)));
      return;
    }
    task.route().send(task);
  }

  /**
   * As {@link #start}, for a part of a batch or sequence with that deadline. A part that is staged
   * goes by itself, so {@code beforeStaging} must send the tasks that it may not overtake.
   */
  @Nullable Task startPart(
      RdmaOp part, long deadlineNanos, Consumer<RdmaResult> onResult, Runnable beforeStaging) {
    long own = VALUES.timeoutNanosOf(part);
    return start(
        part,
        own == 0
            ? deadlineNanos
            : deadlineNanos + Math.min(0, System.nanoTime() + own - deadlineNanos),
        onResult,
        beforeStaging);
  }

  @Override
  public void forward(Errand errand, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (forwarded.tryEnter()) {
      forwarder.forward(errand, deadlineNanos, onResult);
    } else {
      throw forwarded.isClosed()
          ? node.shutDown()
          : new TransportException(
              Fault.OVERLOADED,
              "remora.limits.forwarded = %d operations are waiting for other nodes to run them; wait for some results first"
                  .formatted(node.settings().limits().forwarded()));
    }
  }

  /** Starts or refuses an operation. If it has a task, the caller sends that down its route. */
  private @Nullable Task start(
      RdmaOp op, long deadline, Consumer<RdmaResult> onResult, Runnable beforeStaging) {
    try {
      return route(op, deadline, onResult, beforeStaging);
    } catch (RuntimeException e) {
      onResult.accept(Failures.refused(op, TransportException.from(e)));
      return null;
    }
  }

  private @Nullable Task route(
      RdmaOp op, long deadline, Consumer<RdmaResult> onResult, Runnable beforeStaging) {
    if (routes.refusesAll()) {
      throw node.shutDown();
    }
    Action action = VALUES.actionOf(op);
    Checks.check(action);
    NodeId runner = placement.runner(action);
    long limit = node.settings().limits().forwardedBytes();
    if (!node.is(runner) && Weights.of(op, limit) <= limit) {
      forward(new Errand.Operation(op, runner, placement.partner(action)), deadline, onResult);
    } else if (action instanceof Action.Group group) {
      if (group.ordered()) {
        new Sequence(this, op, deadline, onResult).advance();
      } else if (group.parts().size() <= node.settings().limits().backlog()) {
        new Batch(this, op, deadline, onResult).start();
      } else {
        throw new TransportException(
            Fault.OVERLOADED,
            "it has more parts than remora.limits.backlog = %d; split it"
                .formatted(node.settings().limits().backlog()));
      }
    } else if (!node.is(runner)) {
      throw new TransportException(
          Fault.OVERLOADED,
          "%s must run it, and its description is above remora.limits.forwarded-size = %d bytes; submit it there, or split it"
              .formatted(runner, limit));
    } else if (action instanceof Action.Await wait) {
      inboxes.require(wait.inbox()).await(op, wait.total(), deadline, onResult);
    } else if (staging.takes(action)) {
      beforeStaging.run();
      staging.start(op, placement.farEnd(action), placement.hasSource(action), deadline, onResult);
    } else {
      return tasks.taskFor(op, deadline, onResult);
    }
    return null;
  }

  /** Has another node run all of a run. False, with nothing begun, if its parts must go apart. */
  boolean tryForward(Run run, long deadlineNanos, Consumer<RdmaResult> onResult) {
    NodeId runner = placement.runner(run.first());
    RdmaOp first = run.parts().get(run.from());
    long limit = node.settings().limits().forwardedBytes();
    if (node.is(runner)
        || Ends.haveGpu(run.first())
        || run.size() < Run.FEWEST_TO_FORWARD
        || Weights.of(first, limit) + Weights.ofNumbers(2L * run.size()) > limit
        || !forwarded.tryEnter()) {
      return false;
    }
    forwarder.forward(
        new Errand.EqualMoves(
            first,
            run.sourceOffsets(),
            run.targetOffsets(),
            runner,
            placement.partner(run.first())),
        deadlineNanos,
        onResult);
    return true;
  }

  Placement placement() {
    return placement;
  }

  TaskFactory tasks() {
    return tasks;
  }

  public boolean isStaging() {
    return !staging.isIdle();
  }

  private void takeOver(RdmaOp op, NodeId far, long deadline, Consumer<RdmaResult> onResult) {
    Action action = VALUES.actionOf(op);
    if (action instanceof Action.Atomic) {
      askOwner(op, far, deadline, onResult);
    } else {
      staging.stage(op, far, placement.hasSource(action), deadline, onResult);
    }
  }

  private void askOwner(RdmaOp op, NodeId owner, long deadline, Consumer<RdmaResult> onResult) {
    try {
      if (node.is(owner)) {
        throw new TransportException(
            Fault.UNSUPPORTED, "this node's NIC refuses the atomics that it offered");
      }
      forward(
          new Errand.Operation(op, owner, Errand.Partner.of(owner.incarnation())),
          deadline,
          onResult);
    } catch (TransportException e) {
      onResult.accept(Failures.refused(op, e));
    }
  }
}
