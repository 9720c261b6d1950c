package dev.remora.internal.endpoint.client;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Moved;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A few buffers that one session's pieces pass through in turn, so that the file's reads or writes
 * go on beside the node's transfers. Both ends check every piece.
 */
final class Window implements AutoCloseable {
  private static final int PIECES = 3;

  /** All of these fit the 8 MiB memlock limit of a login shell, also where they count twice. */
  private static final long SMALLEST_PIECE_BYTES = 1 << 20;

  /** Each piece costs two messages, which are slow in a JVM that has just started. */
  private static final long LARGEST_PIECE_BYTES = 16 << 20;

  private static final long WANTED_PIECES = 32;

  private record Piece(long offset, MemorySegment bytes, CompletableFuture<Moved> moved) {}

  final Visit visit;

  private final RdmaRegion region;
  private final long pieceBytes;
  private final Deque<Piece> moving = new ArrayDeque<>();
  private long started;
  private String transport = "";

  /** It takes over the visit. {@code size} may be {@link Protocol#UNKNOWN_SIZE}. */
  Window(Client client, Visit visit, long size) {
    this.visit = visit;
    try {
      Rdma rdma = Rdma.get(client.system());
      long most = size == Protocol.UNKNOWN_SIZE ? Long.MAX_VALUE : size;
      long wanted =
          Math.clamp(
              Long.highestOneBit(most / WANTED_PIECES), SMALLEST_PIECE_BYTES, LARGEST_PIECE_BYTES);
      region =
          rdma.allocate(PIECES * Math.min(most, wanted))
              .exceptionallyCompose(
                  _ -> rdma.allocate(PIECES * Math.min(most, SMALLEST_PIECE_BYTES)))
              .toCompletableFuture()
              .join();
      pieceBytes = region.segment().byteSize() / PIECES;
    } catch (RuntimeException e) {
      visit.close();
      throw e;
    }
  }

  String transport() {
    return transport;
  }

  boolean isFull() {
    return moving.size() == PIECES;
  }

  boolean isEmpty() {
    return moving.isEmpty();
  }

  /** The memory of the next piece, which has at most so many bytes. */
  MemorySegment next(long most) {
    return region.segment().asSlice(started % PIECES * pieceBytes, Math.min(pieceBytes, most));
  }

  /** Has the node move the next piece, which is at that offset of the value. */
  void start(long offset, long length) {
    MemorySegment bytes = next(length);
    RdmaBuffer buffer = region.buffer().slice(started++ % PIECES * pieceBytes, length);
    moving.add(
        new Piece(
            offset, bytes, visit.ask(replyTo -> new Move(offset, buffer, replyTo), Moved.class)));
  }

  /** Waits for the oldest piece. Its bytes stay until the next one is started. */
  MemorySegment finish() {
    Piece piece = moving.remove();
    Moved moved = visit.await(piece.moved);
    if (moved.checksum() != Protocol.checksum(List.of(piece.bytes))) {
      throw new Problem(
          Problem.Kind.MISMATCH,
          "mismatch: the %d bytes at %d differ from those on %s after a transfer over %s"
              .formatted(piece.bytes.byteSize(), piece.offset, visit.node(), moved.transport()));
    }
    transport = moved.transport();
    return piece.bytes;
  }

  @Override
  public void close() {
    visit.close();
    region.release();
  }
}
