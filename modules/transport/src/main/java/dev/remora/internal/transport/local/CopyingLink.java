package dev.remora.internal.transport.local;

import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/** A link whose owner's CPU moves the bytes, about one chunk in each {@link #progress}. */
public abstract class CopyingLink implements Link {
  /**
   * About 20 microseconds of copying, which is how long the poller's other paths may have to wait.
   */
  private static final long CHUNK_BYTES = 128 << 10;

  private static final int MAX_QUEUED = 256;

  private final Deque<Chunk> queued = new ArrayDeque<>();
  private long queuedBytes;

  /** Does one chunk now, and reports it exactly once. */
  protected abstract void copy(Chunk chunk, Completions completions);

  /** Whether each of the chunk's remote ranges lies in a grant of that size. */
  protected static boolean fits(Chunk chunk, long grantBytes) {
    if (chunk.pieces() > 1 && chunk.ofTransfer() instanceof Pieces.Rows rows) {
      return RowCopies.fit(chunk, rows, grantBytes);
    }
    for (int i = 0; i < chunk.pieces(); i++) {
      long offset = chunk.remoteOffset(i);
      if (offset < 0 || offset > grantBytes - chunk.length(i)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Does a chunk that has been checked, on a remote grant that starts at {@code start} in {@code
   * far}.
   */
  protected static ChunkStatus run(Chunk chunk, MemorySegment far, long start) {
    if (chunk.verb().isAtomic()) {
      long at = start + chunk.remoteOffset();
      if (!Words.isAligned(far, at)) {
        return ChunkStatus.DENIED;
      }
      // The interpreter's compare-and-swap crashes the JVM on a page that is gone.
      if (!MemoryFaults.isUsable(far, at, Long.BYTES)) {
        return ChunkStatus.BAD_MEMORY;
      }
      chunk.setPrevious(Words.apply(chunk.verb(), far, at, chunk.operand(), chunk.update()));
    } else if (chunk.pieces() > 1 && chunk.ofTransfer() instanceof Pieces.Rows rows) {
      RowCopies.copy(chunk, rows, far, start);
    } else if (chunk.verb() == Verb.WRITE) {
      for (int i = 0; i < chunk.pieces(); i++) {
        MemorySegment.copy(
            chunk.local(i).memory(),
            chunk.localOffset(i),
            far,
            start + chunk.remoteOffset(i),
            chunk.length(i));
      }

    } else {
      for (int i = 0; i < chunk.pieces(); i++) {
        MemorySegment.copy(
            far,
            start + chunk.remoteOffset(i),
            chunk.local(i).memory(),
            chunk.localOffset(i),
            chunk.length(i));
      }
    }
    MemoryFaults.throwPending();
    return ChunkStatus.DONE;
  }

  /** Frees what the link holds. Never throws; idempotent. */
  protected abstract void free();

  @Override
  public long chunkBytes() {
    return CHUNK_BYTES;
  }

  @Override
  public Abilities abilities() {
    return Abilities.COPYING;
  }

  @Override
  public final boolean hasRoom() {
    return queuedBytes < CHUNK_BYTES && queued.size() < MAX_QUEUED;
  }

  @Override
  public final void post(Chunk chunk) {
    queued.add(chunk);
    queuedBytes += chunk.length();
  }

  @Override
  public final int progress(Completions completions) {
    int count = 0;
    for (; !queued.isEmpty() && failure() == null; count++) {
      Chunk chunk = queued.remove();
      queuedBytes -= chunk.length();
      copy(chunk, completions);
    }
    return count;
  }

  @Override
  public void arm(Runnable wake) {
    // Chunks complete inside progress(), so there is nothing to wake for.
  }

  @Override
  public final String state() {
    return failure() == null ? "RTS" : "ERR";
  }

  @Override
  public final void close(Completions completions) {
    while (!queued.isEmpty()) {
      completions.onChunk(queued.remove(), ChunkStatus.NOT_RUN, false);
    }
    free();
  }
}
