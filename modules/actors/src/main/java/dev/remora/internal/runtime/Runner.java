package dev.remora.internal.runtime;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import java.util.function.Consumer;

/** Starts operations. Thread-safe. */
@FunctionalInterface
public interface Runner {
  /**
   * Starts an operation whose time counts from {@code nowNanos}, on the node's {@link Clock}.
   *
   * @param onResult is called once, on any thread, and must not block
   */
  void run(RdmaOp op, long nowNanos, Consumer<RdmaResult> onResult);
}
