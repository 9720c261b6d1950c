package dev.remora.internal.transport;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Message;
import java.util.OptionalInt;

/** A message that keeps its result, and objects to a second one. */
public final class RecordedMessage extends Message implements Recorded {
  private final Result result = new Result();

  public RecordedMessage(
      long inbox,
      Grant source,
      long offset,
      int length,
      OptionalInt immediate,
      long deadlineNanos) {
    super(inbox, source, offset, length, immediate, deadlineNanos);
  }

  @Override
  protected void onCompleted(String transport) {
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
