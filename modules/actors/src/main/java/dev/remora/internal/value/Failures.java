package dev.remora.internal.value;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;
import java.util.List;

/** Words an operation's failure, with the operation's values. Its parts fail in the same way. */
public final class Failures {
  private Failures() {}

  public static RdmaResult.Failed of(RdmaOp op, Fault fault, boolean touched, String detail) {
    Action action = VALUES.actionOf(op);
    List<RdmaResult> parts =
        action instanceof Action.Group group
            ? group.parts().stream()
                .<RdmaResult>map(part -> of(part, fault, touched, detail))
                .toList()
            : List.of();
    return VALUES.failed(op.tag(), fault, touched, action + " failed: " + detail, parts);
  }

  public static Fault faultOf(RdmaResult.Failed failed) {
    return Fault.valueOf(failed.reason().name());
  }

  /** Whether its operation may have changed anything. */
  public static boolean touched(RdmaResult result) {
    return !(result instanceof RdmaResult.Failed failed)
        || failed.outcome() == RdmaResult.Outcome.UNKNOWN;
  }

  /** For an operation that was never started. */
  public static RdmaResult.Failed refused(RdmaOp op, TransportException why) {
    return of(op, why.fault(), false, why.getMessage());
  }
}
