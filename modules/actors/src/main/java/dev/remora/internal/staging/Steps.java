package dev.remora.internal.staging;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.wire.RemoteCall;
import java.util.function.Consumer;

/**
 * What staging needs of the router. A deadline is on the node's clock, and a result may come on any
 * thread.
 */
public interface Steps {
  /** Runs any operation, on whichever node must. */
  void runBy(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult);

  /** Gives an operation of this node to its path, past all staging. */
  void post(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult);

  /** Sends a remote call, or throws if it is refused. */
  void call(RemoteCall call, long deadlineNanos, Consumer<RdmaResult> onResult);
}
