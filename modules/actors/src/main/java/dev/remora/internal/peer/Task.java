package dev.remora.internal.peer;

import static dev.remora.internal.value.Values.VALUES;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.Pieces;
import dev.remora.internal.transport.Transfer;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.transport.Verb;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.Handle;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation that this node runs. Until its result it holds its local grants and a place in its
 * route's backlog.
 */
public final class Task extends Transfer
    implements QueuePair.Command, Peer.Command, RdmaManager.Command {
  private final RdmaOp op;
  private final Route route;
  private final Grant nearGrant;
  private final @Nullable Grant farGrant;
  private final Consumer<RdmaResult> onResult;

  /** An end of the operation, with its grant, acquired, if it is on this node. */
  public record End(Handle handle, @Nullable Grant grant) {}

  /** {@code near} must be on this node. */
  public Task(
      RdmaOp op,
      Verb verb,
      End near,
      End far,
      Route route,
      long deadlineNanos,
      Consumer<RdmaResult> onResult) {
    super(
        Order.move(
            verb,
            new Pieces.Range(
                requireNonNull(near.grant),
                near.handle.offset(),
                far.handle.offset(),
                VALUES.moveOf(op).source().size()),
            far.handle.grant()),
        deadlineNanos);
    this.op = op;
    this.route = route;
    this.nearGrant = near.grant;
    this.farGrant = far.grant;
    this.onResult = onResult;
  }

  public Route route() {
    return route;
  }

  /** Ends a task that no queue has taken. */
  public void refuse(TransportException why) {
    onFailed(why.fault(), why.getMessage(), false);
  }

  @Override
  protected void onSkipped() {}

  @Override
  protected void onOutOfReach() {}

  @Override
  protected void onCompleted(String transport, long previous) {
    end(VALUES.completed(op.tag(), VALUES.moveOf(op).source().size(), transport));
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    end(Failures.of(op, fault, touched, detail));
  }

  private void end(RdmaResult result) {
    nearGrant.release();
    if (farGrant != null) {
      farGrant.release();
    }
    route.gate().leave();
    onResult.accept(result);
  }
}
