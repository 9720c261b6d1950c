package dev.remora.internal.value;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;

/** Words an operation's failure, with the operation's values. */
public final class Failures {
  private Failures() {}

  public static RdmaResult.Failed of(RdmaOp op, Fault fault, boolean touched, String detail) {
    return VALUES.failed(op.tag(), fault, touched, VALUES.moveOf(op) + " failed: " + detail);
  }

  /** For an operation that was never started. */
  public static RdmaResult.Failed refused(RdmaOp op, TransportException why) {
    return of(op, why.fault(), false, why.getMessage());
  }
}
