package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Cuts transfers into chunks that fit one link, and reuses the chunks. */
final class Cutter {
  /** A spare chunk points to this, so that its last transfer's memory can be collected. */
  private static final Transfer NO_TRANSFER =
      new Transfer(Verb.READ, new Pieces.Range(Grant.NONE, 0, 0, 0), GrantRef.NONE, 0) {
        @Override
        protected void onCompleted(String transport, long previous) {}

        @Override
        protected void onFailed(Fault fault, String detail, boolean touched) {}

        @Override
        protected void onOutOfReach() {}

        @Override
        protected void onSkipped() {}
      };

  private final Deque<QueuedChunk> spare = new ArrayDeque<>();
  private long chunkBytes;
  private Abilities abilities = Abilities.PLAIN;

  void fitTo(Link link) {
    chunkBytes = link.chunkBytes();
    abilities = link.abilities();
  }

  long chunkBytes() {
    return chunkBytes;
  }

  Abilities abilities() {
    return abilities;
  }

  boolean isOneChunk(Transfer transfer) {
    Pieces pieces = transfer.pieces;
    return !transfer.verb.isMove()
        || (pieces.count() <= abilities.maxPieces(pieces) && pieces.bytes() <= chunkBytes);
  }

  /** The transfer's next chunk. */
  QueuedChunk cut(Transfer transfer) {
    return transfer.bytesCut > 0
            || (transfer.verb.isMove() && transfer.pieces.length(transfer.piece) > chunkBytes)
        ? cutChunk(transfer)
        : cutPieces(transfer);
  }

  /** Shortens a chunk that was cut for another link, and returns the rest; null if it fits. */
  @Nullable QueuedChunk split(QueuedChunk chunk) {
    Transfer transfer = chunk.transfer;
    if (!transfer.verb.isMove()
        || (chunk.length <= chunkBytes && chunk.count <= abilities.maxPieces(transfer.pieces))) {
      return null;
    }
    long kept = chunk.count > 1 ? chunk.length(0) : chunkBytes;
    QueuedChunk rest =
        chunk.count > 1
            ? chunk(transfer, chunk.first + 1, chunk.count - 1, 0, chunk.length - kept)
            : chunk(transfer, chunk.first, 1, chunk.offset + kept, chunk.length - kept);
    chunk.count = 1;
    chunk.length = kept;
    return rest;
  }

  void recycle(QueuedChunk chunk) {
    chunk.transfer = NO_TRANSFER;
    spare.push(chunk);
  }

  /** Takes back a transfer's only chunk, so that the transfer is cut again. */
  void rewind(QueuedChunk chunk) {
    chunk.transfer.piece = 0;
    chunk.transfer.chunksOpen = 0;
    recycle(chunk);
  }

  private QueuedChunk cutChunk(Transfer transfer) {
    long left = transfer.pieces.length(transfer.piece) - transfer.bytesCut;
    long length = Math.min(left, chunkBytes);
    long offset = transfer.lastChunkFirst ? left - length : transfer.bytesCut;
    QueuedChunk chunk = chunk(transfer, transfer.piece, 1, offset, length);
    transfer.bytesCut += length;
    if (length == left) {
      transfer.piece++;
      transfer.bytesCut = 0;
    }
    return chunk;
  }

  private QueuedChunk cutPieces(Transfer transfer) {
    Pieces pieces = transfer.pieces;
    int first = transfer.piece;
    int most = Math.min(abilities.maxPieces(pieces), pieces.count() - first);
    int count = 1;
    long length = pieces.length(first);
    if (pieces instanceof Pieces.Rows && length > 0) {
      count = (int) Math.min(most, chunkBytes / length);
      length *= count;
    }
    while (count < most && pieces.length(first + count) <= chunkBytes - length) {
      length += pieces.length(first + count++);
    }
    transfer.piece += count;
    return chunk(transfer, first, count, 0, length);
  }

  private QueuedChunk chunk(Transfer transfer, int first, int count, long offset, long length) {
    QueuedChunk chunk = spare.isEmpty() ? new QueuedChunk(transfer) : spare.pop();
    chunk.transfer = transfer;
    chunk.first = first;
    chunk.count = count;
    chunk.offset = offset;
    chunk.length = length;
    chunk.fenced = false;
    transfer.chunksOpen++;
    return chunk;
  }
}
