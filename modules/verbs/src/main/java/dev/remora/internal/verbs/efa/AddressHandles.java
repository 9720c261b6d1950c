package dev.remora.internal.verbs.efa;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;

/**
 * A protection domain's address handles, one for each peer. An EFA keeps a single handle for a GID
 * in a domain, so destroying a second one would cut off the users of the first. It belongs to the
 * device's owner.
 */
final class AddressHandles {
  private final ProtectionDomain domain;
  private final Map<Gid, Shared> byPeer = new HashMap<>();

  private static final class Shared {
    final AddressHandle handle;
    int users;

    Shared(AddressHandle handle) {
      this.handle = handle;
    }
  }

  AddressHandles(ProtectionDomain domain) {
    this.domain = domain;
  }

  /** Each call that returns needs one {@link #release}. */
  AddressHandle acquire(int port, Gid peer) {
    Shared shared =
        byPeer.computeIfAbsent(peer, _ -> new Shared(new AddressHandle(domain, port, peer)));
    shared.users++;
    return shared.handle;
  }

  void release(Gid peer) {
    Shared shared = requireNonNull(byPeer.get(peer));
    if (--shared.users == 0) {
      byPeer.remove(peer);
      shared.handle.close();
    }
  }
}
