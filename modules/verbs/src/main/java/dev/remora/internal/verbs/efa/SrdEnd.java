package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An SRD queue pair that talks to one peer, with its completions and some registered bytes of its
 * own. It has one owner.
 *
 * <p>SRD has no connections, and one queue pair could serve all peers. But destroying one is the
 * only way to take requests back and to shut one peer out, so each end has its own.
 */
final class SrdEnd {
  static final String PATH_FIX =
      "EFA needs both nodes in one availability zone, and a security group that allows all traffic"
          + " to and from itself";

  private final Nic nic;
  private final AddressHandles handles;
  private final Health.Uptime uptime;
  private final MemoryRegion region;
  private final WatchedQueue watched;
  private final QueuePair queuePair;
  private final EfaEndpoint own;

  /** The peer whose address handle this end holds. */
  private @Nullable Gid peerGid;

  /** The depths of an end's queues, and the bytes of its own. None is zero. */
  record Size(int sends, int receives, long bytes) {}

  /** {@code peerAccess} is what the peer may do with the end's own bytes. */
  SrdEnd(Nic nic, EfaLimits limits, AddressHandles handles, Size size, int peerAccess) {
    this.nic = nic;
    this.handles = handles;
    uptime = nic.health().uptime();
    Gid gid = nic.port().address().slot().gid();
    // A qkey with the top bit set takes privileges.
    int qkey = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
    try (var undo = new Undo()) {
      region =
          undo.add(
              MemoryRegion.allocate(nic.domain(), size.bytes, IBV_ACCESS_LOCAL_WRITE | peerAccess));
      watched = WatchedQueue.create(nic, size.sends + size.receives, undo);
      queuePair =
          undo.keepFor(
              SrdQueuePairs.create(
                  nic, watched.completions(), size.sends, size.receives, qkey, undo));
    }
    own =
        new EfaEndpoint(
            gid, queuePair.number(), qkey, limits.rdmaBytes(), region.iova(), region.rkey());
  }

  EfaEndpoint endpoint() {
    return own;
  }

  QueuePair queuePair() {
    return queuePair;
  }

  WatchedQueue watched() {
    return watched;
  }

  MemoryRegion region() {
    return region;
  }

  Health.Uptime uptime() {
    return uptime;
  }

  /** Lets requests pass both ways. Called once; if it throws, the end has been closed. */
  Requests connect(EfaEndpoint peer) {
    try {
      AddressHandle handle = handles.acquire(nic.port().number(), peer.gid());
      peerGid = peer.gid();
      return new Requests(
          queuePair, new Requests.Destination(handle, peer.queuePair(), peer.qkey()));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Once this returns, the NIC touches no memory for this end or for its peer. Idempotent. */
  void close() {
    queuePair.close();
    region.close();
    watched.close();
    Gid held = peerGid;
    peerGid = null;
    if (held != null) {
      nic.tasks().submit(() -> handles.release(held));
    }
  }
}
