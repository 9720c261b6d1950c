package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Pages;
import dev.remora.internal.wire.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One large put or get through shared memory, of which each poller copies a share. */
final class StripedMove {
  /** Below this, waking another thread gains little. */
  private static final long SMALLEST_SHARE_BYTES = 4 << 20;

  private final RdmaOp op;
  private final Consumer<RdmaResult> onResult;
  private final RdmaResult[] results;
  private final AtomicInteger open;

  private StripedMove(RdmaOp op, int shares, Consumer<RdmaResult> onResult) {
    this.op = op;
    this.onResult = onResult;
    results = new RdmaResult[shares];
    open = new AtomicInteger(shares);
  }

  /** Returns false, with nothing begun, if the move is for one poller. Throws if it is refused. */
  static boolean tryStart(
      Transfers transfers,
      RdmaOp op,
      Action.Move move,
      long deadlineNanos,
      Consumer<RdmaResult> onResult) {
    long size = move.source().size();
    int shares = (int) Math.min(transfers.node().settings().threads(), size / SMALLEST_SHARE_BYTES);
    if (shares < 2
        || (move.source().grant().home().nic() | move.target().grant().home().nic()) != 0) {
      return false;
    }
    PeerPaths peer = transfers.paths().find(transfers.placement().farEnd(move));
    if (peer == null
        || peer.main().direct() == null
        || !peer.supports(Protocol.STRIPES)
        || transfers.node().is(peer.node())
        || !areConnected(peer, shares)) {
      return false;
    }
    var whole = new StripedMove(op, shares, onResult);
    long shareBytes = (size / shares) & -Pages.BASE_BYTES;
    List<OpTransfer> made = new ArrayList<>();
    try {
      for (int i = 0; i < shares; i++) {
        int share = i;
        long from = i * shareBytes;
        long bytes = i == shares - 1 ? size - from : shareBytes;
        var part =
            new Action.Move(
                move.kind(),
                move.source().slice(from, bytes),
                move.target().slice(from, bytes),
                null);
        made.add(
            new TransferBuilder(
                    transfers, op, deadlineNanos, result -> whole.onShare(share, result))
                .of(part, share));
      }
    } catch (TransportException refused) {
      made.forEach(OpTransfer::release);
      if (refused.fault() == Fault.OVERLOADED) {
        return false;
      }
      throw refused;
    }
    made.forEach(transfer -> transfer.path.add(transfer));
    return true;
  }

  /**
   * Connects the missing stripes for later moves. This one must not wait for a handshake, which may
   * fail.
   */
  private static boolean areConnected(PeerPaths peer, int shares) {
    boolean all = true;
    for (int stripe = 1; stripe < shares; stripe++) {
      TransferPath path = peer.path(PathId.ofStripe(stripe));
      if (path.direct() == null) {
        path.connect();
        all = false;
      }
    }
    return all;
  }

  private void onShare(int share, RdmaResult result) {
    results[share] = result;
    if (open.decrementAndGet() > 0) {
      return;
    }
    long bytes = 0;
    for (RdmaResult each : results) {
      if (each instanceof RdmaResult.Failed failed) {
        boolean touched = Stream.of(results).anyMatch(Failures::touched);
        onResult.accept(Failures.withOutcome(failed, touched));
        return;
      }
      bytes += ((RdmaResult.Completed) each).bytes();
    }
    onResult.accept(
        RdmaInternals.completed(op.tag(), bytes, ((RdmaResult.Completed) results[0]).transport()));
  }
}
