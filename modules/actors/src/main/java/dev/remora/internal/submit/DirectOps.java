package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.DirectAccess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a small put, get or atomic on mapped memory on the calling thread, with no actor and no
 * native call. It declines all else, also what would be refused, so that refusals are worded in one
 * place. Thread-safe.
 */
final class DirectOps {
  private final Node node;
  private final Paths paths;
  private final Placement placement;

  /**
   * The results of moves without a tag, by size. They are immutable, so threads may race on this.
   */
  private final RdmaResult.@Nullable Completed[] untagged =
      new RdmaResult.Completed[(int) DirectAccess.MAX_BYTES + 1];

  DirectOps(Node node, Paths paths, Placement placement) {
    this.node = node;
    this.paths = paths;
    this.placement = placement;
  }

  /** The way to the far end's memory, or null if the action is not one to run directly. */
  TransferPath.@Nullable Direct accessFor(Action action) {
    Handle far;
    if (action instanceof Action.Move move && isSmallAndPlain(move)) {
      boolean write = placement.writes(move);
      far =
          node.is((write ? move.source() : move.target()).owner())
              ? (write ? move.target() : move.source())
              : null;
    } else if (action instanceof Action.Atomic atomic && isPlainWord(atomic.word())) {
      far = atomic.word();
    } else {
      far = null;
    }
    PeerPaths peer = far == null || paths.refusesAll() ? null : paths.find(far.owner());
    return peer == null ? null : peer.main().direct();
  }

  /** Returns null, with nothing touched, if the operation must be queued. */
  @Nullable RdmaResult run(RdmaOp op, TransferPath.Direct direct) {
    return actionOf(op) instanceof Action.Move move
        ? move(op, move, direct)
        : atomic(op, (Action.Atomic) actionOf(op), direct);
  }

  private @Nullable RdmaResult move(RdmaOp op, Action.Move move, TransferPath.Direct direct) {
    boolean write = placement.writes(move);
    Handle near = write ? move.source() : move.target();
    Handle far = write ? move.target() : move.source();
    long size = move.source().size();
    Grant local = node.grants().find(near.grant().slot(), near.grant().key());
    if (local == null
        || local.gpu() != null
        || !local.allows(near.offset(), near.size(), !write)
        || !local.tryAcquire()) {
      return null;
    }
    DirectAccess.Outcome outcome;
    try {
      outcome =
          direct
              .access()
              .move(write, local.memory(), near.offset(), far.grant(), far.offset(), size);
    } finally {
      local.release();
    }
    return outcome == DirectAccess.Outcome.DONE
        ? completed(op.tag(), (int) size, direct.transport())
        : failure(op, outcome);
  }

  private RdmaResult completed(long tag, int size, String transport) {
    RdmaResult.Completed result = tag == 0 ? untagged[size] : null;
    if (result == null || !result.transport().equals(transport)) {
      result = RdmaInternals.completed(tag, size, transport);
      if (tag == 0) {
        untagged[size] = result;
      }
    }
    return result;
  }

  private static @Nullable RdmaResult atomic(
      RdmaOp op, Action.Atomic atomic, TransferPath.Direct direct) {
    long[] previous = new long[1];
    Handle word = atomic.word();
    DirectAccess.Outcome outcome =
        direct
            .access()
            .atomic(
                atomic.verb(),
                word.grant(),
                word.offset(),
                atomic.operand(),
                atomic.update(),
                previous);
    return outcome == DirectAccess.Outcome.DONE
        ? RdmaInternals.completed(op.tag(), Long.BYTES, direct.transport(), previous[0], List.of())
        : failure(op, outcome);
  }

  private static @Nullable RdmaResult failure(RdmaOp op, DirectAccess.Outcome outcome) {
    return switch (outcome) {
      case DONE, DECLINED -> null;
      case BAD_MEMORY -> Failures.of(op, Fault.INVALID, true, MemoryFaults.UNUSABLE);
      case LOST ->
          Failures.of(op, Fault.TRANSPORT_ERROR, true, "the connection broke: the peer has exited");
    };
  }

  private static boolean isSmallAndPlain(Action.Move move) {
    Handle source = move.source();
    Handle target = move.target();
    return source.size() <= Math.min(DirectAccess.MAX_BYTES, target.size())
        && move.notice() == null
        && !target.readOnly()
        && !source.isGpu()
        && !target.isGpu();
  }

  private static boolean isPlainWord(Handle word) {
    return word.size() == Long.BYTES
        && !word.readOnly()
        && !word.isGpu()
        && !word.grant().nicAtomics();
  }
}
