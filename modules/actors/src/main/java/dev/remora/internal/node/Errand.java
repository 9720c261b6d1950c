package dev.remora.internal.node;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.time.Duration;

/** Something that another node must do, and answers with a {@link Wire.Ran}. */
sealed interface Errand {
  NodeId runner();

  /** The node that the runner must wait for, which may be itself. */
  NodeId partner();

  Wire.Question question(long id, Duration timeLeft);

  RdmaResult.Failed failure(Fault fault, boolean sent, String detail);

  /** An operation whose local end is on the runner. */
  record Operation(RdmaOp op, NodeId runner, NodeId partner) implements Errand {
    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.Run(id, op.withTimeout(timeLeft));
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return Failures.of(op, fault, sent, detail);
    }
  }
}
