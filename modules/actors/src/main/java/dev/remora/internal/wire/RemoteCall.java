package dev.remora.internal.wire;

import static dev.remora.RdmaInternals.actionOf;
import static dev.remora.RdmaInternals.handleOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A request that another node, the runner, carries out and answers with a {@link Wire.Ran}. */
public sealed interface RemoteCall {
  NodeId runner();

  /**
   * The node or inbox that the runner may have to wait for.
   *
   * @param id a node's incarnation, which may be the runner's, or an inbox's number
   * @param arrivals whether the runner waits for that inbox's arrivals, and not for room in the
   *     inbox
   */
  record Partner(long id, boolean arrivals) {
    public static Partner of(long id) {
      return new Partner(id, false);
    }
  }

  default Partner partner() {
    return Partner.of(runner().incarnation());
  }

  Wire.Question question(long id, Duration timeLeft);

  RdmaResult.Failed failure(Fault fault, boolean sent, String detail);

  /** Sees the answer before the result is passed on. */
  default void onAnswer(Wire.Ran answer) {}

  /**
   * Borrows a staging window from the node of some GPU memory. The lease outlasts the call's
   * deadline.
   */
  record Borrow(Handle gpu, long bytes, CompletableFuture<RdmaBuffer> window)
      implements RemoteCall {
    @Override
    public NodeId runner() {
      return gpu.owner();
    }

    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.Borrow(
          id, RdmaInternals.buffer(gpu), bytes, timeLeft.plusSeconds(5).toNanos());
    }

    @Override
    public void onAnswer(Wire.Ran answer) {
      if (answer.window() != null) {
        window.complete(answer.window());
      }
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return RdmaInternals.failed(0, fault, false, detail);
    }
  }

  /** The release of a region that was handed over. */
  record Release(RdmaBuffer buffer) implements RemoteCall {
    @Override
    public NodeId runner() {
      return handleOf(buffer).owner();
    }

    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.Release(id, buffer);
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return RdmaInternals.failed(0, fault, sent, "releasing " + buffer + " failed: " + detail);
    }
  }

  /** A put of the piece of an offered file that begins at that offset, and fills the target. */
  record FilePiece(RdmaFile file, long offset, RdmaBuffer target) implements RemoteCall {
    @Override
    public NodeId runner() {
      return RdmaInternals.idOf(file).owner();
    }

    @Override
    public Partner partner() {
      return Partner.of(handleOf(target).owner().incarnation());
    }

    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.FilePiece(id, file, offset, target, timeLeft.toNanos());
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return RdmaInternals.failed(0, fault, sent, detail);
    }
  }

  /** The end of a file's offer. */
  record WithdrawFile(RdmaFile file) implements RemoteCall {
    @Override
    public NodeId runner() {
      return RdmaInternals.idOf(file).owner();
    }

    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.WithdrawFile(id, file);
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return RdmaInternals.failed(0, fault, sent, "withdrawing " + file + " failed: " + detail);
    }
  }

  /** An operation whose local end is on the runner. */
  record Operation(RdmaOp op, NodeId runner, Partner partner) implements RemoteCall {
    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.Run(id, op.withTimeout(timeLeft));
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return Failures.of(op, fault, sent, detail);
    }
  }

  /** A batch's moves that differ only in their offsets, and whose local ends are on the runner. */
  @SuppressWarnings("ArrayRecordComponent") // The arrays are never changed or compared.
  record EqualMoves(
      RdmaOp first, long[] sourceOffsets, long[] targetOffsets, NodeId runner, Partner partner)
      implements RemoteCall {
    @Override
    public Wire.Question question(long id, Duration timeLeft) {
      return new Wire.RunEach(id, first.withTimeout(timeLeft), sourceOffsets, targetOffsets);
    }

    @Override
    public RdmaResult.Failed failure(Fault fault, boolean sent, String detail) {
      return Failures.of(first, fault, sent, detail);
    }

    /** The batch that the runner is asked for. */
    public static RdmaOp batchOf(Wire.RunEach each) {
      var move = (Action.Move) actionOf(each.op());
      Handle source = move.source().whole();
      Handle target = move.target().whole();
      long size = move.source().size();
      List<RdmaOp> parts = new ArrayList<>(each.sourceOffsets().length);
      for (int i = 0; i < each.sourceOffsets().length; i++) {
        RdmaBuffer from = RdmaInternals.buffer(source.slice(each.sourceOffsets()[i], size));
        RdmaBuffer to = RdmaInternals.buffer(target.slice(each.targetOffsets()[i], size));
        parts.add(
            switch (move.kind()) {
              case PUT -> RdmaOp.put(from, to);
              case GET -> RdmaOp.get(from, to);
              case COPY -> RdmaOp.copy(from, to);
            });
      }
      return RdmaOp.batch(parts).withTag(each.op().tag()).withTimeout(each.op().timeout());
    }
  }
}
