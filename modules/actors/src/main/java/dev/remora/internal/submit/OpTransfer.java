package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.spi.Verb;
import java.util.List;
import java.util.function.Consumer;

/** The transfer of an operation that this node runs. Until its result it pins its local grants. */
final class OpTransfer extends Transfer {
  /** Takes over an atomic, or a transfer of GPU memory, that the link cannot run. */
  @FunctionalInterface
  interface Fallback {
    void takeOver(RdmaOp op, NodeId owner, long deadlineNanos, Consumer<RdmaResult> onResult);
  }

  final TransferPath path;
  private final RdmaOp op;
  private final Pins pins;
  private final Consumer<RdmaResult> onResult;
  private final Fallback fallback;
  private int batchParts;
  private boolean wasSkipped;

  OpTransfer(
      RdmaOp op,
      Verb verb,
      Pieces pieces,
      GrantRef remote,
      Pins pins,
      TransferPath path,
      long deadlineNanos,
      Consumer<RdmaResult> onResult,
      Fallback fallback) {
    super(verb, pieces, remote, deadlineNanos);
    this.op = op;
    this.pins = pins;
    this.path = path;
    this.onResult = onResult;
    this.fallback = fallback;
  }

  /** Whether a read may follow its write, which the next step of a sequence must wait for too. */
  boolean mayReadBack() {
    return verb() == Verb.WRITE && path.id().targetNic() != 0;
  }

  /** Whether its failure says only that its leader did not complete. */
  boolean wasSkipped() {
    return wasSkipped;
  }

  /**
   * Gives up its pins and its place in the backlog. Called once: for its result, or if it is never
   * queued.
   */
  void release() {
    pins.release();
    path.peer().transfers().leave();
    if (batchParts > 0) {
      path.peer().batchParts().leave(batchParts);
    }
  }

  /**
   * Counts the parts of a batch that are its rows, until its release. Returns false at the limit.
   */
  boolean tryCarryParts(int count) {
    batchParts = path.peer().batchParts().tryEnter(count) ? count : 0;
    return batchParts > 0;
  }

  @Override
  protected void onCompleted(String transport, long previous) {
    RdmaResult completed =
        RdmaInternals.completed(op.tag(), pieces().bytes(), transport, previous, List.of());
    Grant target = mayReadBack() && pieces().bytes() > 0 ? path.readBackTarget() : null;
    if (target == null) {
      release();
      onResult.accept(completed);
    } else {
      path.add(readBack(target, completed));
    }
  }

  /**
   * The read that follows a put to a region on another NIC than its node's main one. It takes over
   * the pins and the place in the backlog.
   *
   * <p>A NIC acknowledges a write before the bytes have crossed its host's PCIe bus, so what comes
   * next through another NIC, such as a signal, can overtake them. A read cannot pass the writes
   * before it on the same queue pair, so its result proves that they have landed. It has one byte,
   * because a NIC may answer a read of none without using the bus. A stale target has no write left
   * on its way.
   */
  private OpTransfer readBack(Grant target, RdmaResult completed) {
    var read =
        new OpTransfer(
            op,
            Verb.READ,
            new Pieces.Range(target, 0, 0, 1),
            remote(),
            pins,
            path,
            deadlineNanos(),
            result ->
                onResult.accept(
                    result instanceof RdmaResult.Failed failed
                            && failed.reason() != RdmaResult.Reason.STALE_HANDLE
                        ? Failures.withOutcome(failed, true)
                        : completed),
            (_, _, _, _) -> onResult.accept(completed));
    read.batchParts = batchParts;
    read.flushWrites();
    return read;
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    release();
    onResult.accept(Failures.of(op, fault, touched, detail));
  }

  @Override
  protected void onOutOfReach() {
    release();
    fallback.takeOver(op, path.peer().node(), deadlineNanos(), onResult);
  }

  @Override
  protected void onSkipped() {
    wasSkipped = true;
    onFailed(Fault.TRANSPORT_ERROR, "the step before it did not complete", false);
  }
}
