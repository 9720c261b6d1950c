package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;

import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.core.Provider;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A peer's refusal of one of the requests from {@code first} to {@code last}. The peer serves
 * requests in order, so those before them are done, and those behind them have not run.
 */
record Rejection(long first, long last) {
  /** What an error completion proves, or null if any request that was sent may have run. */
  static @Nullable Rejection of(Provider provider, SendRing ring, long requestId, int error) {
    long first = provider.namesFailedRequest() ? requestId : ring.oldest();
    long last = provider.namesFailedRequest() ? requestId : ring.next() - ring.unsent() - 1;
    if (first < ring.oldest() || last < first || last >= ring.next()) {
      return null;
    }
    return error == IBV_WC_REM_ACCESS_ERR && (first == last || needOneGrant(ring, first, last))
        ? new Rejection(first, last)
        : null;
  }

  /** Whether the chunk of one of these requests may have changed something. */
  boolean mayHaveTouched(Chunk chunk, int mtuBytes) {
    // The grant may have been revoked between two packets.
    return first < last || chunk.length() > mtuBytes;
  }

  /** If all the requests lie within one grant, a refusal of any shows that the grant is dead. */
  private static boolean needOneGrant(SendRing ring, long first, long last) {
    GrantRef grant = ring.chunk(first).remote();
    return LongStream.rangeClosed(first, last)
        .mapToObj(ring::chunk)
        .allMatch(
            chunk ->
                chunk.remote().equals(grant)
                    && grant.allows(
                        chunk.remoteOffset(), chunk.length(), chunk.verb() != Verb.READ));
  }
}
