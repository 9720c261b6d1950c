package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

/** A transfer that keeps its result, and objects to a second one. */
public final class RecordedTransfer extends Transfer {
  private boolean hasResult;
  private Fault failure;
  private String message;
  private boolean mayHaveChanged;

  public RecordedTransfer(
      Direction direction,
      Grant local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length,
      long deadlineNanos) {
    super(direction, local, localOffset, remote, remoteOffset, length, deadlineNanos);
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
    message = detail;
    mayHaveChanged = touched;
  }

  public boolean hasResult() {
    return hasResult;
  }

  public boolean touched() {
    return mayHaveChanged;
  }

  public void assertCompleted() {
    assertFailed(null);
  }

  public RecordedTransfer assertFailed(Fault expected) {
    assertThat(hasResult).as("has a result").isTrue();
    assertThat(failure).as("%s", message).isEqualTo(expected);
    return this;
  }

  public Fault failure() {
    return failure;
  }
}
