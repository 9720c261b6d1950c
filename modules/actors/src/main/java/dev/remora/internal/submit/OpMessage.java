package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.KeyedLimiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Message;
import java.util.function.Consumer;

/** The message of a send or a signal that this node runs. Until its result it pins its source. */
final class OpMessage extends Message {
  private final RdmaOp op;
  private final Action.Send send;
  private final Grant source;
  private final KeyedLimiter backlog;
  private final Consumer<RdmaResult> onResult;

  private OpMessage(
      RdmaOp op,
      Action.Send send,
      Grant source,
      KeyedLimiter backlog,
      long deadlineNanos,
      Consumer<RdmaResult> onResult) {
    super(
        send.inbox().number(),
        source,
        send.source() == null ? 0 : send.source().offset(),
        bytesOf(send),
        send.immediate(),
        deadlineNanos);
    this.op = op;
    this.send = send;
    this.source = source;
    this.backlog = backlog;
    this.onResult = onResult;
  }

  /** Queues a checked send from host memory, or throws why not, with nothing begun. */
  static void start(
      Node node,
      Paths paths,
      RdmaOp op,
      Action.Send send,
      long deadlineNanos,
      Consumer<RdmaResult> onResult) {
    Handle handle = send.source();
    Grant source = handle == null ? Grant.NONE : Pins.pin(node, handle, false);
    PeerPaths peer;
    try {
      peer = paths.to(send.inbox().owner());
      if (!peer.messages().tryEnter(send.inbox().number())) {
        throw node.backlogFull(send.inbox());
      }
    } catch (TransportException refused) {
      if (handle != null) {
        source.release();
      }
      throw refused;
    }
    peer.sends().add(new OpMessage(op, send, source, peer.messages(), deadlineNanos, onResult));
  }

  private static int bytesOf(Action.Send send) {
    return send.source() == null ? 0 : (int) send.source().size();
  }

  @Override
  protected void onCompleted(String transport) {
    end(RdmaInternals.completed(op.tag(), bytesOf(send), transport));
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    end(Failures.of(op, fault, touched, detail));
  }

  private void end(RdmaResult result) {
    if (send.source() != null) {
      source.release();
    }
    backlog.leave(send.inbox().number());
    onResult.accept(result);
  }
}
