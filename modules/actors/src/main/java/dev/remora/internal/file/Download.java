package dev.remora.internal.file;

import static dev.remora.internal.file.FileServer.PIECE_BYTES;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/**
 * Writes a file's pieces in order, while the next ones are on their way. It blocks, on a thread of
 * its own.
 *
 * <p>Another node writes into the window, so that is a region of its own and never a pooled one. A
 * failed piece is not asked for again, because its first bytes might land later, over another's.
 *
 * @param abandoned completes when nobody waits for the download any more
 */
record Download(
    RdmaFile file,
    Path target,
    LongConsumer progress,
    Pieces pieces,
    CompletableFuture<?> abandoned) {
  /** 4 MiB in all, which fits the usual memlock limit. */
  private static final int PIECES_AT_ONCE = 4;

  /** Has the file's node fill a buffer with the bytes at an offset. */
  interface Pieces {
    CompletableFuture<RdmaResult> ask(long offset, RdmaBuffer target);
  }

  static long windowBytes(RdmaFile file) {
    return Math.clamp(file.size(), 1, PIECES_AT_ONCE * PIECE_BYTES);
  }

  RdmaResult.Completed run(RdmaRegion window) {
    // An empty file has one piece, so that an offer that has ended gives a failure for it too.
    long count = Math.max(1, Math.ceilDiv(file.size(), PIECE_BYTES));
    Queue<CompletableFuture<RdmaResult>> coming = new ArrayDeque<>();
    Set<String> transports = new HashSet<>();
    try (var part = new PartFile(target, file.size())) {
      long asked = 0;
      for (long piece = 0; piece < count; piece++) {
        for (; asked < Math.min(count, piece + PIECES_AT_ONCE); asked++) {
          RdmaBuffer slot = window.buffer().slice(slotOf(asked), bytesOf(asked));
          coming.add(pieces.ask(asked * PIECE_BYTES, slot));
        }
        transports.add(await(coming.remove()).transport());
        part.append(window.segment().asSlice(slotOf(piece), bytesOf(piece)));
        report(piece * PIECE_BYTES + bytesOf(piece));
      }
      part.force();
      checkWanted();
      part.replaceTarget();
    } catch (IOException e) {
      throw new TransportException(Fault.INVALID, "cannot write " + target + ": " + e, e);
    }
    return RdmaInternals.completed(
        0, file.size(), transports.size() == 1 ? transports.iterator().next() : "mixed");
  }

  private static long slotOf(long piece) {
    return piece % PIECES_AT_ONCE * PIECE_BYTES;
  }

  private long bytesOf(long piece) {
    return Math.min(PIECE_BYTES, file.size() - piece * PIECE_BYTES);
  }

  private RdmaResult.Completed await(CompletableFuture<RdmaResult> piece) {
    CompletableFuture.anyOf(piece, abandoned).join();
    checkWanted();
    return switch (piece.join()) {
      case RdmaResult.Completed completed -> completed;
      case RdmaResult.Failed failed ->
          throw new TransportException(
              Failures.faultOf(failed), "downloading " + file + " failed: " + failed.message());
    };
  }

  private void report(long bytes) {
    try {
      progress.accept(bytes);
    } catch (RuntimeException e) {
      throw new TransportException(Fault.INVALID, "the download's progress callback threw " + e, e);
    }
  }

  private void checkWanted() {
    if (abandoned.isDone()) {
      throw new TransportException(Fault.INVALID, "the download was cancelled");
    }
  }
}
