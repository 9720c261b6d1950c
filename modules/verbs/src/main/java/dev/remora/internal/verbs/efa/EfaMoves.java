package dev.remora.internal.verbs.efa;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.rc.RcLink;
import dev.remora.internal.verbs.rc.Reports;
import dev.remora.internal.verbs.rc.SendRing;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The reads and writes of an SRD link. Each has a slot, which its request's id names. */
final class EfaMoves {
  private final MemoryRegion sink;
  private final int packetBytes;

  /** The chunks that have been posted, by slot. */
  private final @Nullable Chunk[] posted;

  /** A stack of the slots that are empty. */
  private final int[] free;

  private final Deque<Chunk> unsent;
  private final Reports refusals = new Reports();
  private int freeCount;

  /** The bytes of the posted and the unsent chunks. */
  private long bytes;

  /** {@code sink} is a byte that the NIC may overwrite. */
  EfaMoves(int depth, MemoryRegion sink, int packetBytes) {
    this.sink = sink;
    this.packetBytes = packetBytes;
    posted = new Chunk[depth];
    free = IntStream.range(0, depth).toArray();
    freeCount = depth;
    unsent = new ArrayDeque<>(depth);
  }

  boolean hasRoom() {
    return unsent.size() < freeCount && bytes < SendRing.MAX_BYTES && refusals.hasRoom();
  }

  void add(Chunk chunk) {
    if (RcLink.isOutOfRange(chunk)) {
      refusals.refuse(chunk, ChunkStatus.DENIED, 0);
    } else if (chunk.length() > 0 && !chunk.local().isOpen()) {
      refusals.refuse(chunk, ChunkStatus.BAD_MEMORY, 0);
    } else {
      unsent.add(chunk);
      bytes += chunk.length();
    }
  }

  /** Reports the chunks that never became requests, and returns how many. */
  int reportRefused(Completions completions) {
    return refusals.reportRefusedBefore(0, completions);
  }

  /** Makes requests of all that was added, and returns how many. */
  int post(Requests requests) {
    int count = unsent.size();
    for (Chunk chunk = unsent.poll(); chunk != null; chunk = unsent.poll()) {
      int slot = free[--freeCount];
      posted[slot] = chunk;
      post(chunk, slot, requests);
    }
    return count;
  }

  void onDone(int slot, Completions completions) {
    completions.onChunk(remove(slot), ChunkStatus.DONE, true);
  }

  void onRefused(int slot, Completions completions) {
    Chunk chunk = remove(slot);
    // The grant may have been revoked between two packets.
    completions.onChunk(chunk, ChunkStatus.STALE, chunk.length() > packetBytes);
  }

  /**
   * For a link that has been closed. No order proves that a request which the NIC got did not run.
   */
  void reportRest(Completions completions) {
    reportRefused(completions);
    for (int slot = 0; slot < posted.length; slot++) {
      if (posted[slot] != null) {
        completions.onChunk(remove(slot), ChunkStatus.LOST, true);
      }
    }
    while (!unsent.isEmpty()) {
      completions.onChunk(unsent.remove(), ChunkStatus.NOT_RUN, false);
    }
  }

  private void post(Chunk chunk, long id, Requests requests) {
    GrantRef remote = chunk.remote();
    if (chunk.length() == 0) {
      // A NIC need check no key for zero bytes, so reading one shows whether the grant lives.
      requests.read(id, remote.rkey(), remote.base()).local(sink, 0, 1);
      return;
    }
    long address = remote.base() + chunk.remoteOffset();
    Grant local = chunk.local();
    Requests begun =
        chunk.verb() == Verb.READ
            ? requests.read(id, remote.rkey(), address)
            : requests.write(id, remote.rkey(), address);
    begun.local(local.lkey(), local.localAddress() + chunk.localOffset(), chunk.length());
  }

  private Chunk remove(int slot) {
    Chunk chunk = requireNonNull(posted[slot]);
    posted[slot] = null;
    free[freeCount++] = slot;
    bytes -= chunk.length();
    return chunk;
  }
}
