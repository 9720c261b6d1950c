package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Verb;
import java.util.LinkedHashSet;

/** The last grants that a peer refused. On a NIC each refusal costs a reconnection. */
final class DeadGrants {
  private static final int KEPT = 1024;

  private final LinkedHashSet<GrantRef> grants = new LinkedHashSet<>();

  boolean contains(GrantRef grant) {
    return !grants.isEmpty() && grants.contains(grant);
  }

  void onRefused(Chunk chunk) {
    // A NIC refuses a bad range in the same way, and that says nothing of the grant.
    boolean inRange =
        chunk.remote().allows(chunk.remoteOffset(), chunk.length(), chunk.verb() != Verb.READ);
    if (inRange && grants.add(chunk.remote()) && grants.size() > KEPT) {
      grants.removeFirst();
    }
  }
}
