package dev.remora.internal.endpoint.client;

import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.BeginGet;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Moved;
import dev.remora.internal.endpoint.Protocol.Peer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/**
 * Runs a put or a get through a few buffers in turn, so that the file's reads or writes go on
 * beside the node's transfers. Both ends check every piece.
 */
public final class Pump implements AutoCloseable {
  /** All pieces fit the 8 MiB memlock limit of a login shell, also where they count twice. */
  private static final long PIECE_BYTES = 1 << 20;

  private static final int PIECES = 3;

  /** Is given the pieces of a value in their order, at least one. */
  @FunctionalInterface
  public interface Pieces {
    void next(MemorySegment piece);
  }

  private record Piece(long offset, MemorySegment bytes, CompletableFuture<Moved> moved) {}

  private final Visit visit;
  private final RdmaRegion window;
  private final boolean puts;
  private String transport = "";

  private Pump(Client client, Visit visit, boolean puts) {
    this.visit = visit;
    this.puts = puts;
    try {
      window =
          Rdma.get(client.system())
              .allocate(Math.min(visit.size(), PIECES * PIECE_BYTES))
              .toCompletableFuture()
              .join();
    } catch (RuntimeException e) {
      visit.close();
      throw e;
    }
  }

  /** The value goes to the node that the client has found, wherever the name is now. */
  public static Pump toPut(Client client, Catalog catalog, String name, long size) {
    long after = catalog.find(name).map(it -> it.entry().version().clock()).orElse(0L);
    return new Pump(
        client,
        new Visit(
            client, client.peers().getFirst(), replyTo -> new BeginPut(name, size, after, replyTo)),
        true);
  }

  public static Pump toGet(Client client, Catalog catalog, String name) {
    while (true) {
      Peer node = catalog.require(name).node();
      try {
        return new Pump(
            client, new Visit(client, node, replyTo -> new BeginGet(name, replyTo)), false);
      } catch (Problem problem) {
        // It has just been removed, or replaced through another node.
        if (problem.kind() != Problem.Kind.UNKNOWN_NAME) {
          throw problem;
        }
      }
    }
  }

  public long size() {
    return visit.size();
  }

  public String node() {
    return visit.node().address();
  }

  /** The one that the last piece took. */
  public String transport() {
    return transport;
  }

  /**
   * Has {@code file} fill or empty each piece, and tells {@code progress} how many bytes are
   * through. A put then takes effect.
   */
  public void run(Pieces file, LongConsumer progress) {
    Deque<Piece> moving = new ArrayDeque<>();
    long offset = 0;
    do {
      if (moving.size() == PIECES) {
        progress.accept(finish(moving.remove(), file));
      }
      moving.add(start(offset, file));
      offset += PIECE_BYTES;
    } while (offset < size());
    moving.forEach(piece -> progress.accept(finish(piece, file)));
    if (puts) {
      commit();
    }
  }

  @Override
  public void close() {
    visit.close();
    window.release();
  }

  private Piece start(long offset, Pieces file) {
    long place = offset % (PIECES * PIECE_BYTES);
    long length = Math.min(PIECE_BYTES, size() - offset);
    MemorySegment bytes = window.segment().asSlice(place, length);
    if (puts) {
      file.next(bytes);
    }
    return new Piece(
        offset,
        bytes,
        visit.ask(
            replyTo -> new Move(offset, window.buffer().slice(place, length), replyTo),
            Moved.class));
  }

  private long finish(Piece piece, Pieces file) {
    Moved moved = visit.await(piece.moved);
    if (moved.checksum() != Protocol.checksum(piece.bytes)) {
      throw new Problem(
          Problem.Kind.MISMATCH,
          "mismatch: the %d bytes at %d differ from those on %s after a transfer over %s"
              .formatted(piece.bytes.byteSize(), piece.offset, node(), moved.transport()));
    }
    transport = moved.transport();
    if (!puts) {
      file.next(piece.bytes);
    }
    return piece.offset + piece.bytes.byteSize();
  }

  private void commit() {
    try {
      visit.await(visit.ask(Commit::new, Finished.class));
    } catch (Problem problem) {
      throw problem.kind() == Problem.Kind.NO_NODE
          ? new Problem(
              problem.kind(),
              problem.getMessage() + "; the name has its old value or all of the new one")
          : problem;
    }
  }
}
