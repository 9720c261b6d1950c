package dev.remora.internal.transport;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.spi.Verb;

/** A transfer that keeps its result, and objects to a second one. */
public final class RecordedTransfer extends Transfer implements Recorded {
  private final Result result = new Result();
  private boolean wasSkipped;
  private long previous;

  public RecordedTransfer(
      Verb verb,
      Grant local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length,
      long deadlineNanos) {
    this(
        Order.move(verb, new Pieces.Range(local, localOffset, remoteOffset, length), remote),
        deadlineNanos);
  }

  public RecordedTransfer(Order order, long deadlineNanos) {
    super(order.verb(), order.pieces(), order.remote(), deadlineNanos);
    setOperands(order.operand(), order.update());
  }

  @Override
  protected void onOutOfReach() {
    onFailed(Fault.UNSUPPORTED, "out of reach", false);
  }

  @Override
  protected void onSkipped() {
    wasSkipped = true;
    onFailed(Fault.INVALID, "skipped", false);
  }

  public boolean wasSkipped() {
    return wasSkipped;
  }

  /** The result of an atomic, which must have completed. */
  public long previous() {
    assertCompleted();
    return previous;
  }

  @Override
  protected void onCompleted(String transport, long previousValue) {
    previous = previousValue;
    onFailed(null, transport, true);
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    result.set(fault, detail, touched);
  }

  @Override
  public Result result() {
    return result;
  }
}
