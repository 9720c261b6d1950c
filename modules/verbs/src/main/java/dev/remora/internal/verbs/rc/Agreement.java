package dev.remora.internal.verbs.rc;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Gid;

/** The terms of a connection. Each end works them out for itself, and both get the same. */
record Agreement(boolean routed, int mtuBytes, int reads, long maxMessageBytes) {
  /** Throws if the two ports cannot talk to each other. */
  static Agreement between(Endpoint own, Endpoint peer) {
    Gid here = own.gid();
    Gid there = peer.gid();
    if (here.kind() != there.kind()
        || (here.kind() == Gid.Kind.ROCE_V2 && here.isIpv4() != there.isIpv4())) {
      throw new TransportException(
          Fault.UNREACHABLE,
          "this node's GID %s cannot reach the peer's %s; set ports and GID indexes of one protocol and IP version"
              .formatted(here, there));
    }
    return new Agreement(
        own.routed() || peer.routed(),
        Math.min(own.mtuBytes(), peer.mtuBytes()),
        Math.min(own.reads(), peer.reads()),
        Math.min(own.maxMessageBytes(), peer.maxMessageBytes()));
  }
}
