package dev.remora.internal.op;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.gpu.Ends;
import dev.remora.internal.peer.Holds;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Routes;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.Action;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the tasks for what this node runs itself. Each holds its grants and has entered its route,
 * so the caller must send it down that. Any thread may call it.
 */
final class TaskFactory {
  private final Node node;
  private final Routes routes;
  private final Placement placement;
  private final Task.Fallback fallback;

  TaskFactory(Node node, Routes routes, Placement placement, Task.Fallback fallback) {
    this.node = node;
    this.routes = routes;
    this.placement = placement;
    this.fallback = fallback;
  }

  /** The task for one operation. If that is refused, this throws, with nothing begun. */
  Task taskFor(RdmaOp op, long deadline, Consumer<RdmaResult> onResult) {
    Holds holds = new Holds(node);
    try {
      Plan plan = Plan.of(VALUES.actionOf(op), placement, holds);
      return task(op, plan, holds, enter(plan), deadline, onResult);
    } catch (RuntimeException e) {
      holds.release();
      throw e;
    }
  }

  /**
   * The task for a step that a queue pair can take before its turn, behind {@code leader} if there
   * is one. Null, with nothing begun, for any other step, and for one that would be refused now.
   */
  @Nullable Task prepareAhead(
      RdmaOp step, @Nullable Task leader, long deadlineNanos, Consumer<RdmaResult> onResult) {
    Action action = VALUES.actionOf(step);
    if (action instanceof Action.Group
        || (leader != null && leader.mayReadBack())
        || VALUES.timeoutNanosOf(step) != 0
        || Placement.inboxOf(action).isPresent()
        || Ends.haveGpu(action)
        || !node.is(placement.runner(action))) {
      return null;
    }
    Holds holds = new Holds(node);
    try {
      Checks.check(action);
      Plan plan = Plan.of(action, placement, holds);
      // A task that has entered a route must go down it, because a closing queue pair waits for it.
      if (leader == null) {
        return task(step, plan, holds, enter(plan), deadlineNanos, onResult);
      }
      if (leader.route().key().equals(plan.routeKey()) && leader.route().gate().tryEnter()) {
        Task task = task(step, plan, holds, leader.route(), deadlineNanos, onResult);
        task.follow(leader);
        return task;
      }
    } catch (TransportException refused) {
      // It is tried again in its turn, and fails then if it must.
    }
    holds.release();
    return null;
  }

  /** One task for all of a run. Null, with nothing begun, if its parts must go one by one. */
  @Nullable Task prepare(Run run, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (!node.is(placement.runner(run.first()))
        || run.first().target().readOnly()
        || Ends.haveGpu(run.first())) {
      return null;
    }
    Holds holds = new Holds(node);
    try {
      Plan plan = Plan.of(run, placement, holds);
      Gate riders = routes.to(plan.peer(), plan.channel()).riders();
      if (riders.tryEnter(run.size())) {
        try {
          return task(
              run.parts().get(run.from()),
              plan,
              holds,
              enter(plan),
              deadlineNanos,
              result -> {
                riders.leave(run.size());
                onResult.accept(result);
              });
        } catch (TransportException refused) {
          riders.leave(run.size());
          throw refused;
        }
      }
    } catch (TransportException refused) {
      // Each part gets its own refusal.
    }
    holds.release();
    return null;
  }

  private Route enter(Plan plan) {
    return routes.enter(plan.peer(), plan.channel());
  }

  private Task task(
      RdmaOp op,
      Plan plan,
      Holds holds,
      Route entered,
      long deadline,
      Consumer<RdmaResult> onResult) {
    Task task = new Task(op, plan.order(), holds, entered, deadline, onResult, fallback);
    if (plan.backwards()) {
      task.moveLastChunkFirst();
    }
    return task;
  }
}
