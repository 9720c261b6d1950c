package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_INV_REQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_OP_ERR;

import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A peer's refusal of one of the requests from {@code first} to {@code last}. The peer serves
 * requests in order, so those before them are done, and those behind them have not run.
 */
record Rejection(long first, long last, ChunkStatus status) {
  /** What an error completion proves, or null if any request that was sent may have run. */
  static @Nullable Rejection of(Provider provider, SendRing ring, long requestId, int error) {
    long first = provider.namesFailedRequest() ? requestId : ring.oldest();
    long last = provider.namesFailedRequest() ? requestId : ring.next() - ring.unsent() - 1;
    if (first < ring.oldest() || last < first || last >= ring.next()) {
      return null;
    }
    boolean oneSend = first == last && ring.chunk(first).verb() == Verb.SEND;
    ChunkStatus status =
        switch (error) {
          case IBV_WC_REM_ACCESS_ERR ->
              first == last || needOneGrant(ring, first, last) ? ChunkStatus.STALE : null;
          case IBV_WC_REM_INV_REQ_ERR -> oneSend ? ChunkStatus.TOO_LONG : null;
          case IBV_WC_REM_OP_ERR -> oneSend ? ChunkStatus.BAD_MEMORY : null;
          default -> null;
        };
    return status == null ? null : new Rejection(first, last, status);
  }

  /** Whether the chunk of one of these requests may have changed something. */
  boolean mayHaveTouched(Chunk chunk, int mtuBytes) {
    // The grant may have been revoked between two packets. Part of a send is never delivered.
    return first < last || (chunk.verb() != Verb.SEND && chunk.length() > mtuBytes);
  }

  /** If all the requests lie within one grant, a refusal of any shows that the grant is dead. */
  private static boolean needOneGrant(SendRing ring, long first, long last) {
    GrantRef grant = ring.chunk(first).remote();
    return LongStream.rangeClosed(first, last)
        .mapToObj(ring::chunk)
        .allMatch(
            chunk ->
                chunk.verb() != Verb.SEND
                    && chunk.remote().equals(grant)
                    && grant.allows(
                        chunk.remoteOffset(), chunk.length(), chunk.verb() != Verb.READ));
  }
}
