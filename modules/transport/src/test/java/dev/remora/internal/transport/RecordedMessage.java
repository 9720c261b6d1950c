package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Message;
import java.util.OptionalInt;

/** A message that keeps its result, and objects to a second one. */
public final class RecordedMessage extends Message {
  private boolean hasResult;
  private Fault failure;
  private String words;
  private boolean mayHaveArrived;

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
    assertThat(hasResult).as("a second result").isFalse();
    hasResult = true;
    failure = fault;
    words = detail;
    mayHaveArrived = touched;
  }

  public boolean hasResult() {
    return hasResult;
  }

  public Fault failure() {
    return failure;
  }

  public boolean touched() {
    return mayHaveArrived;
  }

  public void assertCompleted() {
    assertFailed(null);
  }

  public RecordedMessage assertFailed(Fault expected) {
    assertThat(hasResult).as("has a result").isTrue();
    assertThat(failure).as("%s", words).isEqualTo(expected);
    return this;
  }
}
