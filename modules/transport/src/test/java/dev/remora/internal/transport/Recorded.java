package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;

/** A transfer or a message that keeps its result, and objects to a second one. */
public interface Recorded {
  /** The place for one result. A success has no fault. */
  final class Result {
    private boolean present;
    private Fault fault;
    private String detail;
    private boolean touched;

    void set(Fault newFault, String newDetail, boolean mayHaveTouched) {
      assertThat(present).as("a second result").isFalse();
      present = true;
      fault = newFault;
      detail = newDetail;
      touched = mayHaveTouched;
    }
  }

  Result result();

  default boolean hasResult() {
    return result().present;
  }

  default Fault failure() {
    return result().fault;
  }

  default boolean touched() {
    return result().touched;
  }

  default void assertCompleted() {
    assertFailed(null);
  }

  default Recorded assertFailed(Fault expected) {
    assertThat(hasResult()).as("has a result").isTrue();
    assertThat(failure()).as("%s", result().detail).isEqualTo(expected);
    return this;
  }
}
