package dev.remora.internal.submit;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import java.util.function.Consumer;

/** Runs the broadcasts whose source is on this node. Thread-safe. */
public interface Broadcaster {

  /** Throws, with nothing begun, if the broadcast is refused. */
  void run(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult);

  /** Whether no broadcast and no fetch of this node is under way. */
  boolean isIdle();
}
