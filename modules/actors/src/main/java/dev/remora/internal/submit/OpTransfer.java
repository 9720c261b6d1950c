package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.Rail;
import dev.remora.internal.poller.Rails;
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
import org.jspecify.annotations.Nullable;

/** The transfer of an operation that this node runs. Until its result it pins its local grants. */
final class OpTransfer extends Transfer {
  /** Takes over an atomic, or a transfer of GPU memory, that the link cannot run. */
  @FunctionalInterface
  interface Fallback {
    void takeOver(RdmaOp op, NodeId owner, long deadlineNanos, Consumer<RdmaResult> onResult);
  }

  private enum Try {
    FIRST,
    AGAIN,
    READ_BACK
  }

  /** On some NICs a stale handle breaks the link without saying whose it was, on every try. */
  private static final int MOST_LOSSES = 16;

  final TransferPath path;

  /** The path that it takes if its peer has one rail. */
  private final TransferPath wanted;

  private int losses;
  private final RdmaOp op;

  /** Null for a slice, whose whole has the pins and the place in the backlog. */
  private final @Nullable Pins pins;

  private final Consumer<RdmaResult> onResult;
  private final Fallback fallback;

  /** The rail that counts this transfer, if its peer has several. */
  private @Nullable Rail rail;

  /** For a read-back: the write that it follows. */
  private @Nullable OpTransfer written;

  private int batchParts;
  private boolean follows;
  private boolean wasSkipped;

  /** Whether a try on another rail may have changed the target. */
  private boolean touchedBefore;

  /** The transfer takes the best rail in place of {@code path}, if the peer has several. */
  OpTransfer(
      RdmaOp op,
      Verb verb,
      Pieces pieces,
      GrantRef remote,
      @Nullable Pins pins,
      TransferPath path,
      long deadlineNanos,
      Consumer<RdmaResult> onResult,
      Fallback fallback) {
    this(op, verb, pieces, remote, pins, path, deadlineNanos, onResult, fallback, Try.FIRST);
  }

  private OpTransfer(
      RdmaOp op,
      Verb verb,
      Pieces pieces,
      GrantRef remote,
      @Nullable Pins pins,
      TransferPath path,
      long deadlineNanos,
      Consumer<RdmaResult> onResult,
      Fallback fallback,
      Try kind) {
    super(verb, pieces, remote, deadlineNanos);
    this.op = op;
    this.pins = pins;
    this.onResult = onResult;
    this.fallback = fallback;
    wanted = path;
    Rails rails = path.peer().rails();
    // A read-back must stay on its write's link.
    if (rails == null || !RailChoice.applies(path.id()) || kind == Try.READ_BACK) {
      this.path = path;
      return;
    }
    long now = path.peer().nanoTime();
    rail = RailChoice.pick(rails, this, path.id(), now);
    if (rail == null && kind == Try.AGAIN) {
      // The NIC that an end is placed on has failed, and another serves it too.
      rail = RailChoice.pick(rails, this, PathId.MAIN, now);
    }
    this.path = rail == null ? RailChoice.otherPath(rails, path) : rail.path;
    if (rail != null) {
      rail.onQueued(pieces.bytes(), now);
    }
  }

  /** A part of this transfer's one range, which has no pins of its own. */
  OpTransfer slice(long offset, long bytes, Consumer<RdmaResult> onSlice) {
    Pieces whole = pieces();
    var range =
        new Pieces.Range(
            whole.local(0), whole.localOffset(0) + offset, whole.remoteOffset(0) + offset, bytes);
    return new OpTransfer(
        op, verb(), range, remote(), null, path.peer().main(), deadlineNanos(), onSlice, fallback);
  }

  /** Makes this the next step of a sequence after {@code leader}. */
  void runAfter(OpTransfer leader) {
    follow(leader);
    follows = true;
  }

  /** Whether it takes any rail of the peer, since neither end is placed on a NIC. */
  boolean takesAnyRail() {
    return wanted.id().equals(PathId.MAIN);
  }

  /** For a transfer that will not be queued. */
  void withdrawFromRail() {
    if (rail != null) {
      rail.onWithdrawn(pieces().bytes(), path.peer().nanoTime());
      rail = null;
    }
  }

  private void leaveRail(boolean completed) {
    if (rail != null) {
      rail.onEnded(pieces().bytes(), completed, path.peer().nanoTime());
      rail = null;
    }
  }

  /**
   * Whether the next step of a sequence may be posted behind it. Not if a read may follow its
   * write, or if it may run again on another rail, since either could then come after that step.
   */
  boolean mayLead() {
    return !mayReadBack()
        && !path.peer().mayHaveRails()
        && remote().home().otherRkeys().isEmpty()
        && !pieces().local(0).isOnSeveralNics();
  }

  /** Whether a read may follow its write. */
  private boolean mayReadBack() {
    return verb() == Verb.WRITE && (wanted.id().targetNic() != 0 || path.readBackTarget() != null);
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
    withdrawFromRail();
    if (pins == null) {
      return;
    }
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
    path.onCompleted(pieces().bytes());
    leaveRail(true);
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
   * The read that follows a put to a node that is reached through several NICs. It takes over the
   * pins and the place in the backlog.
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
            (_, _, _, _) -> onResult.accept(completed),
            Try.READ_BACK);
    read.written = this;
    read.batchParts = batchParts;
    read.flushWrites();
    return read;
  }

  @Override
  protected void onFailed(Fault fault, String detail, boolean touched) {
    if (written != null) {
      // The write may not have landed, so it is the one that runs again.
      if (written.mayTryAgain(fault, true)) {
        written.tryAgain(true);
        return;
      }
    } else if (mayTryAgain(fault, touched)) {
      if (!follows) {
        tryAgain(touched);
        return;
      }
      // The step before it may be on its way again. Its sequence starts this one in its turn.
      wasSkipped = !touched;
    }
    fail(fault, detail, touched);
  }

  @Override
  protected void onOutOfReach() {
    if (touchedBefore) {
      fail(Fault.TRANSPORT_ERROR, "its path broke, and the next cannot reach GPU memory", true);
      return;
    }
    release();
    fallback.takeOver(op, path.peer().node(), deadlineNanos(), onResult);
  }

  @Override
  protected void onSkipped() {
    wasSkipped = true;
    fail(Fault.TRANSPORT_ERROR, "the step before it did not complete", false);
  }

  /** Whether its path has failed, and it can run on another without being applied twice. */
  private boolean mayTryAgain(Fault fault, boolean touched) {
    return fault == Fault.TRANSPORT_ERROR
        && path.peer().rails() != null
        && RailChoice.applies(wanted.id())
        && (path.id().carriesRail()
            || path.id().runsBesideRails()
            || path.id().equals(PathId.PARKING))
        && losses < MOST_LOSSES
        && !path.peer().isClosed()
        && (verb().isMove() || !touched);
  }

  /**
   * The copy takes over the pins and the place in the backlog. It is parked until the old link has
   * been fenced.
   */
  private void tryAgain(boolean touched) {
    leaveRail(false);
    var again =
        new OpTransfer(
            op,
            verb(),
            pieces(),
            remote(),
            pins,
            wanted,
            deadlineNanos(),
            onResult,
            fallback,
            Try.AGAIN);
    // A path beside the rails may be taken again at once, so each of its failures counts.
    again.losses = losses + (touched || path.id().runsBesideRails() ? 1 : 0);
    again.copyOperandsOf(this);
    again.batchParts = batchParts;
    again.touchedBefore = touchedBefore || touched;
    again.path.add(again);
  }

  private void fail(Fault fault, String detail, boolean touched) {
    leaveRail(false);
    release();
    onResult.accept(Failures.of(op, fault, touched || touchedBefore, detail));
  }
}
