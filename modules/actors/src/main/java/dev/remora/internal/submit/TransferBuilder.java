package dev.remora.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Verb;
import java.util.function.Consumer;

/**
 * Makes one transfer of one checked operation: pins its local grants, picks its path and enters the
 * backlog.
 */
final class TransferBuilder {
  private final Transfers transfers;
  private final RdmaOp op;
  private final long deadlineNanos;
  private final Consumer<RdmaResult> onResult;
  private final Pins pins;

  TransferBuilder(
      Transfers transfers, RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    this.transfers = transfers;
    this.op = op;
    this.deadlineNanos = deadlineNanos;
    this.onResult = onResult;
    pins = new Pins(transfers.node());
  }

  /** Throws, with nothing begun, if the operation is refused. */
  OpTransfer of(Action action, int stripe) {
    try {
      return switch (action) {
        case Action.Move it -> move(it, stripe);
        case Action.Gather it ->
            to(it.target(), Verb.WRITE, LocalRanges.ofList(it.sources(), it.target(), false, pins));
        case Action.Scatter it ->
            to(it.source(), Verb.READ, LocalRanges.ofList(it.targets(), it.source(), true, pins));
        case Action.Rows it -> to(it.source(), Verb.READ, LocalRanges.ofRows(it, pins));
        case Action.Atomic it -> atomic(it);
        case Action.Send _, Action.Await _, Action.Group _, Action.Broadcast _ ->
            throw new IllegalArgumentException(action + " is no transfer");
      };
    } catch (RuntimeException refused) {
      pins.release();
      throw refused;
    }
  }

  /** As the other, for a run of moves, which become the rows of one transfer. */
  OpTransfer of(MoveRun run) {
    Action.Move first = run.first();
    boolean write = transfers.placement().writes(first);
    long[] near = write ? run.sourceOffsets() : run.targetOffsets();
    long[] far = write ? run.targetOffsets() : run.sourceOffsets();
    try {
      // Every handle lies within what it says of its grant, so one check of that covers them all.
      Grant local = pins.acquire((write ? first.source() : first.target()).whole(), !write);
      var rows = new Pieces.Rows(local, 0, near, 0, far, (int) first.source().size());
      return to(
          (write ? first.target() : first.source()).whole(), write ? Verb.WRITE : Verb.READ, rows);
    } catch (RuntimeException refused) {
      pins.release();
      throw refused;
    }
  }

  private OpTransfer move(Action.Move move, int stripe) {
    boolean write = transfers.placement().writes(move);
    Grant source = pins.acquireIfLocal(move.source(), false);
    Grant target = pins.acquireIfLocal(move.target(), true);
    Handle near = write ? move.source() : move.target();
    Handle far = write ? move.target() : move.source();
    long size = move.source().size();
    var range =
        new Pieces.Range(
            requireNonNull(write ? source : target), near.offset(), far.offset(), size);
    Verb verb = write ? Verb.WRITE : Verb.READ;
    OpTransfer transfer =
        stripe == 0
            ? onBestPath(far, verb, range)
            : on(PathId.ofStripe(stripe), far.owner(), verb, range, far.grant());
    long shift =
        source == null || target == null
            ? 0
            : address(target, move.target()) - address(source, move.source());
    if (shift > 0 && shift < size) {
      transfer.moveLastChunkFirst();
    }
    return transfer;
  }

  private OpTransfer atomic(Action.Atomic atomic) {
    Handle word = atomic.word();
    Grant own = pins.acquireIfLocal(word, true);
    GrantRef grant = own == null ? word.grant() : own.ref();
    PathId path = own != null && grant.nicAtomics() ? PathId.OWN_NIC : PathId.MAIN;
    OpTransfer transfer =
        on(
            path,
            word.owner(),
            atomic.verb(),
            new Pieces.Range(Grant.NONE, 0, word.offset(), Long.BYTES),
            grant);
    transfer.setOperands(atomic.operand(), atomic.update());
    return transfer;
  }

  private OpTransfer to(Handle far, Verb verb, Pieces pieces) {
    pins.acquireIfLocal(far, verb == Verb.WRITE);
    return onBestPath(far, verb, pieces);
  }

  private OpTransfer onBestPath(Handle far, Verb verb, Pieces pieces) {
    if (transfers.node().is(far.owner())) {
      return on(
          far.isGpu() || pieces.hasGpuMemory() ? PathId.OWN_GPUS : PathId.MAIN,
          far.owner(),
          verb,
          pieces,
          far.grant());
    }
    int nic = LocalRanges.nicOf(pieces);
    return on(
        PathId.between(nic, far.grant().home().nic()), far.owner(), verb, pieces, far.grant());
  }

  private OpTransfer on(PathId path, NodeId owner, Verb verb, Pieces pieces, GrantRef remote) {
    PeerPaths peer = transfers.paths().to(owner);
    if (!peer.transfers().tryEnter()) {
      throw transfers.node().backlogFull(owner);
    }
    return new OpTransfer(
        op,
        verb,
        pieces,
        remote,
        pins,
        peer.path(path),
        deadlineNanos,
        onResult,
        transfers.fallback());
  }

  private static long address(Grant grant, Handle handle) {
    return grant.memory().address() + handle.offset();
  }
}
