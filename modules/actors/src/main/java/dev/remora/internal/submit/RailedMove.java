package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.Rails;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.os.Pages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;

/**
 * One large put or get, cut into slices for a peer's rails. Only a few slices are open at a time,
 * and each goes to the rail that would finish it first, so the rails share the move by their speed.
 */
final class RailedMove {
  private static final long SMALLEST_SLICE_BYTES = 256 << 10;
  private static final long LARGEST_SLICE_BYTES = 1 << 20;

  /** As many as fill a link's default window. */
  private static final int SLICES_FOR_EACH_RAIL = 4;

  /** A move up to this size has all its slices open at once, or nearly. */
  private static final long LONG_BYTES = 8 << 20;

  /** Keeps the pins and the place in the backlog. It is never queued. */
  private final OpTransfer whole;

  private final RdmaOp op;
  private final Consumer<RdmaResult> onResult;

  private final Runnable begin = this::begin;

  // Guarded by this object's lock.
  private @Nullable Cancellable timer;
  private long cutBytes;
  private int open;
  private boolean touched;
  private String transport = "";
  private RdmaResult.@Nullable Failed failure;

  private RailedMove(OpTransfer whole, RdmaOp op, Consumer<RdmaResult> onResult) {
    this.whole = whole;
    this.op = op;
    this.onResult = onResult;
  }

  /** Whether the transfer is worth cutting. A first one is cut before the rails are known. */
  static boolean suits(OpTransfer transfer) {
    return transfer.pieces().bytes() >= 2 * SMALLEST_SLICE_BYTES
        && transfer.takesAnyRail()
        && (transfer.path.peer().mayHaveRails()
            || (!transfer.path.hasConnected() && !transfer.remote().home().otherRkeys().isEmpty()))
        && transfer.pieces() instanceof Pieces.Range
        && !transfer.pieces().hasGpuMemory()
        && !transfer.remote().home().isGpu();
  }

  /** Takes over a transfer that {@link #suits}, in place of queueing it. */
  static void start(OpTransfer whole, RdmaOp op, Consumer<RdmaResult> onResult) {
    whole.withdrawFromRail();
    var move = new RailedMove(whole, op, onResult);
    if (move.isLong()) {
      whole.path.peer().longMoves().enter(move.begin);
      move.watchDeadline();
    } else {
      move.begin();
    }
  }

  private boolean isLong() {
    return whole.pieces().bytes() > LONG_BYTES;
  }

  private void begin() {
    List<OpTransfer> slices;
    synchronized (this) {
      if (timer != null) {
        timer.cancel();
      }
      slices = cut();
    }
    slices.forEach(slice -> slice.path.add(slice));
  }

  /** Times the move out while it waits for its turn. After that its slices have the deadline. */
  private void watchDeadline() {
    PeerPaths peer = whole.path.peer();
    long left = whole.deadlineNanos() - peer.nanoTime();
    if (left > 0) {
      synchronized (this) {
        if (cutBytes == 0) {
          timer = peer.clock().schedule(Clock.timerDelay(left), this::watchDeadline);
        }
      }
    } else if (peer.longMoves().tryWithdraw(begin)) {
      whole.release();
      onResult.accept(Failures.of(op, Fault.TIMEOUT, false, "its time ran out"));
    }
  }

  private List<OpTransfer> cut() {
    Rails rails = whole.path.peer().rails();
    int most = SLICES_FOR_EACH_RAIL * (rails == null ? 1 : rails.count());
    long size = whole.pieces().bytes();
    long sliceBytes =
        Math.clamp((size / most) & -Pages.BASE_BYTES, SMALLEST_SLICE_BYTES, LARGEST_SLICE_BYTES);
    List<OpTransfer> slices = new ArrayList<>();
    for (; open < most && cutBytes < size && failure == null; open++) {
      long bytes = Math.min(sliceBytes, size - cutBytes);
      slices.add(whole.slice(cutBytes, bytes, this::onSlice));
      cutBytes += bytes;
    }
    return slices;
  }

  private void onSlice(RdmaResult result) {
    List<OpTransfer> slices;
    RdmaResult outcome = null;
    synchronized (this) {
      open--;
      touched |= Failures.touched(result);
      switch (result) {
        case RdmaResult.Completed it ->
            transport =
                transport.isEmpty() || transport.equals(it.transport()) ? it.transport() : "mixed";
        case RdmaResult.Failed it -> failure = failure == null ? it : failure;
      }
      slices = cut();
      if (open == 0) {
        outcome =
            failure == null
                ? RdmaInternals.completed(op.tag(), whole.pieces().bytes(), transport)
                : Failures.withOutcome(failure, touched);
      }
    }
    slices.forEach(slice -> slice.path.add(slice));
    if (outcome != null) {
      whole.release();
      onResult.accept(outcome);
      if (isLong()) {
        whole.path.peer().longMoves().leave();
      }
    }
  }
}
