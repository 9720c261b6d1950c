package dev.remora.internal.peer;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.NodeId;
import java.util.List;
import java.util.function.Consumer;

/**
 * An operation that this node runs. Until its result it holds its local grants and a place in its
 * route's backlog.
 */
public final class Task extends Transfer implements QueuePair.Tasks {
  /** Takes over an atomic, or a transfer of GPU memory, that the link cannot run. */
  @FunctionalInterface
  public interface Fallback {
    void takeOver(RdmaOp op, NodeId owner, long deadlineNanos, Consumer<RdmaResult> onResult);
  }

  private final RdmaOp op;
  private final Order order;
  private final Holds holds;
  private final Route route;
  private final Consumer<RdmaResult> onResult;
  private final Fallback fallback;
  private boolean wasSkipped;

  public Task(
      RdmaOp op,
      Order order,
      Holds holds,
      Route route,
      long deadlineNanos,
      Consumer<RdmaResult> onResult,
      Fallback fallback) {
    super(order, deadlineNanos);
    this.op = op;
    this.order = order;
    this.holds = holds;
    this.route = route;
    this.onResult = onResult;
    this.fallback = fallback;
  }

  public Route route() {
    return route;
  }

  /** Whether a read may follow its write, which the next step of a sequence must wait for too. */
  public boolean mayReadBack() {
    return order.verb() == Verb.WRITE && route.targetNic() != 0;
  }

  /** Whether its failure says only that its leader did not complete. */
  public boolean wasSkipped() {
    return wasSkipped;
  }

  @Override
  public void forEach(Consumer<Task> action) {
    action.accept(this);
  }

  /** Ends a task that no queue has taken. */
  void refuse(TransportException why) {
    onFailed(why.fault(), why.getMessage(), false);
  }

  private void letGo() {
    holds.release();
    route.gate().leave();
  }

  @Override
  protected void onCompleted(String transport, long previous) {
    RdmaResult completed =
        VALUES.completed(op.tag(), order.pieces().bytes(), transport, previous, List.of());
    Order read = route.readBack.after(order, transport);
    if (read == null) {
      letGo();
      onResult.accept(completed);
    } else {
      Task flush = readBack(read, completed);
      flush.flushWrites();
      route.send(flush);
    }
  }

  /** The read takes over this task's grants and its place in the backlog. */
  private Task readBack(Order read, RdmaResult completed) {
    // A target that has been deregistered, or a connection that the target has closed, has no write
    // left on its way.
    return new Task(
        op,
        read,
        holds,
        route,
        deadlineNanos(),
        result ->
            onResult.accept(
                result instanceof RdmaResult.Failed failed
                        && failed.reason() != RdmaResult.Reason.STALE_HANDLE
                    ? VALUES.failed(op.tag(), Failures.faultOf(failed), true, failed.message())
                    : completed),
        (_, _, _, _) -> onResult.accept(completed));
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    letGo();
    onResult.accept(Failures.of(op, fault, touched, detail));
  }

  @Override
  protected void onOutOfReach() {
    letGo();
    fallback.takeOver(op, route.peer(), deadlineNanos(), onResult);
  }

  @Override
  protected void onSkipped() {
    wasSkipped = true;
    onFailed(Fault.TRANSPORT_ERROR, "the step before it did not complete", false);
  }
}
