package dev.remora.internal.transport;

import java.util.LinkedHashSet;

/** The last grants that a peer refused. On a NIC each refusal costs a reconnection. */
final class DeadGrants {
  private static final int KEPT = 1024;

  private final LinkedHashSet<GrantRef> grants = new LinkedHashSet<>();

  boolean contains(GrantRef grant) {
    return !grants.isEmpty() && grants.contains(grant);
  }

  void onRefused(Work work) {
    // A NIC refuses a bad range in the same way, and that says nothing of the grant.
    boolean inRange =
        work.remote().allows(work.remoteOffset(), work.length(), work.verb != Verb.READ);
    if (inRange && work.verb != Verb.SEND && grants.add(work.remote()) && grants.size() > KEPT) {
      grants.removeFirst();
    }
  }
}
