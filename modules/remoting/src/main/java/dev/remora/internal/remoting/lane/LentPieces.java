package dev.remora.internal.remoting.lane;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Lends one payload to the peer, a few pieces at a time, and stops at the first piece that fails.
 *
 * <p>The last byte is never lent. Both ends number a message by its last frame, and that must be
 * one which the writer sends after every piece has been answered.
 */
final class LentPieces {
  private record Piece(int bytes, CompletableFuture<Lender.Loan> loan) {
    void release() {
      var _ = loan.thenAccept(it -> it.release().run());
    }
  }

  private final Lender lender;
  private final Runnable wake;
  private final byte[] payload;
  private final Deque<Piece> unwritten = new ArrayDeque<>();
  private final Deque<Piece> unanswered = new ArrayDeque<>();

  /** Where the next piece starts in the payload. */
  private int next;

  private boolean failed;

  /** {@code wake} has the writer pumped when a piece is ready. */
  LentPieces(Lender lender, Runnable wake, byte[] payload, int from) {
    this.lender = lender;
    this.wake = wake;
    this.payload = payload;
    next = from;
  }

  /** Lends further pieces. Returns false once the rest of the payload must go down the lane. */
  boolean tryAdvance() {
    while (!failed
        && unwritten.size() + unanswered.size() < Frame.OPEN_PIECES
        && payload.length - next > Frame.LARGE_BYTES) {
      int bytes = Math.min(Frame.PIECE_BYTES, payload.length - next - 1);
      var piece = new Piece(bytes, lender.lend(payload, next, bytes));
      var _ = piece.loan.whenComplete((_, _) -> wake.run());
      unwritten.add(piece);
      next += bytes;
    }
    Piece first = unwritten.peek();
    if (first != null && first.loan.isCompletedExceptionally()) {
      fail("this node could not offer a piece: " + first.loan.exceptionNow());
    }
    return !unwritten.isEmpty() || !unanswered.isEmpty();
  }

  boolean hasPieceToWrite() {
    Piece first = unwritten.peek();
    return first != null && first.loan.state() == CompletableFuture.State.SUCCESS;
  }

  /** Commits the frame of the piece that is ready. Returns false if the channel has no room. */
  boolean tryWrite(FrameWriter frames, int stream) {
    Piece first = unwritten.element();
    boolean written = frames.tryWritePiece(stream, first.bytes, first.loan.resultNow().handle());
    if (written) {
      unanswered.add(unwritten.remove());
    }
    return written;
  }

  boolean awaitsAnswer() {
    return !unanswered.isEmpty();
  }

  /** Frees the oldest piece that was written. Returns how many more bytes the peer has. */
  int onAnswer(boolean taken) {
    Piece piece = unanswered.remove();
    piece.release();
    if (!taken) {
      fail("that node could not get a piece");
    }
    return taken ? piece.bytes : 0;
  }

  /** Frees all pieces, also those that are not ready yet. */
  void close() {
    releaseAll(unwritten);
    releaseAll(unanswered);
  }

  private void fail(String why) {
    if (!failed) {
      failed = true;
      lender.onFailure(why);
      releaseAll(unwritten);
    }
  }

  private static void releaseAll(Deque<Piece> pieces) {
    pieces.forEach(Piece::release);
    pieces.clear();
  }
}
