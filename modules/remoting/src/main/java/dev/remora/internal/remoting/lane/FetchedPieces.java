package dev.remora.internal.remoting.lane;

import dev.remora.internal.transport.spi.Channel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * The pieces of one payload that a reader gets from its peer's memory. They are answered in order,
 * each only when its get has ended, so none writes to a payload that has been delivered.
 */
final class FetchedPieces {
  private record Piece(int bytes, CompletableFuture<?> fetched) {}

  private final Deque<Piece> open = new ArrayDeque<>();

  /** A missed piece leaves a gap, so all later ones count as missed too. */
  private boolean missed;

  int count() {
    return open.size();
  }

  /** The bytes of the pieces that have not been answered. */
  int openBytes() {
    return open.stream().mapToInt(Piece::bytes).sum();
  }

  boolean hasMissed() {
    return missed;
  }

  void add(int bytes, CompletableFuture<?> fetched) {
    open.add(new Piece(bytes, fetched));
  }

  /** Commits the answers that are due. Returns the bytes that they add to the payload. */
  int answer(Channel channel, int stream) {
    int bytes = 0;
    while (!open.isEmpty() && open.element().fetched.isDone()) {
      boolean taken = !missed && !open.element().fetched.isCompletedExceptionally();
      if (!Frame.tryWriteControl(channel, taken ? Frame.TAKEN : Frame.MISSED, stream, 0)) {
        break;
      }
      Piece piece = open.remove();
      missed = !taken;
      bytes += taken ? piece.bytes : 0;
    }
    return bytes;
  }
}
