package dev.remora.internal.endpoint.replica;

import dev.remora.internal.endpoint.replica.PeerMessage.Pong;
import dev.remora.internal.endpoint.replica.PeerMessage.Standing;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which nodes answer, which are dead, and the leases between this node and each. */
final class Liveness {
  /** The holder of a lease counts on less of it, in case the giver's clock is faster. */
  private static final double TRUSTED_SHARE = 0.8;

  private static final int REMEMBERED_DEAD = 10_000;

  private static final class Peer {
    @Nullable Standing standing;
    int silentTicks;

    /** Until when its lease to this node holds, and this node's to it. Null if there is none. */
    @Nullable Long heldUntil;

    @Nullable Long grantedUntil;
    @Nullable Long withheldUntil;
  }

  private final Surroundings around;
  private final long leaseNanos;
  private final int patienceTicks;
  private final Map<NodeKey, Peer> peers = new HashMap<>();

  /** Their processes have ended. */
  private final SequencedSet<NodeKey> dead = new LinkedHashSet<>();

  /** Those of the dead that have certainly accepted no successor of the present view. */
  private final Set<NodeKey> diedClean = new HashSet<>();

  /** They have been expelled, or Pekko's cluster has removed them. They may still run. */
  private final SequencedSet<NodeKey> removed = new LinkedHashSet<>();

  Liveness(Surroundings around, Duration patience) {
    this.around = around;
    leaseNanos = patience.toNanos();
    patienceTicks = (int) patience.dividedBy(Replica.TICK);
  }

  /** Silence is counted in ticks, so that a pause of this node is not blamed on the others. */
  void tick(Set<NodeKey> watched) {
    peers
        .entrySet()
        .removeIf(it -> !watched.contains(it.getKey()) && !isBefore(it.getValue().grantedUntil));
    watched.forEach(it -> peerOf(it).silentTicks++);
  }

  /** Returns the length of the lease that the answer gives. */
  long onPing(NodeKey from) {
    Peer peer = peerOf(from);
    if (isBefore(peer.withheldUntil)) {
      return 0;
    }
    peer.grantedUntil = around.nanoTime() + leaseNanos;
    return leaseNanos;
  }

  void onPong(NodeKey from, Pong pong, @Nullable View view) {
    Peer peer = peerOf(from);
    peer.silentTicks = 0;
    peer.standing = pong.standing();
    boolean binds =
        view != null && view.equals(pong.standing().view()) && !pong.standing().voting();
    peer.heldUntil = binds ? pong.sentNanos() + (long) (TRUSTED_SHARE * pong.leaseNanos()) : null;
  }

  /**
   * {@code hasVoted}: this node has been asked about a successor of its view, so the dead one may
   * have accepted that.
   */
  void onDead(NodeKey node, boolean hasVoted) {
    if (add(dead, node) && !hasVoted && isBefore(peerOf(node).heldUntil)) {
      diedClean.add(node);
    }
  }

  void onRemoved(NodeKey node) {
    add(removed, node);
  }

  void onNewView() {
    diedClean.clear();
    peers.values().forEach(it -> it.heldUntil = null);
  }

  boolean isDead(NodeKey node) {
    return dead.contains(node);
  }

  /** Whether its values are lost to the cluster. */
  boolean isGone(NodeKey node) {
    return dead.contains(node) || removed.contains(node);
  }

  boolean diedClean(NodeKey node) {
    return diedClean.contains(node);
  }

  /** What another node has last said, if it still answers. */
  Optional<Standing> heard(NodeKey node) {
    Peer peer = peers.get(node);
    return peer == null || peer.silentTicks > patienceTicks || isGone(node)
        ? Optional.empty()
        : Optional.ofNullable(peer.standing);
  }

  /** Whether the node has yet to answer for the first time, and still may. */
  boolean isNew(NodeKey node) {
    Peer peer = peerOf(node);
    return peer.standing == null && peer.silentTicks <= patienceTicks && !isGone(node);
  }

  Duration silenceOf(NodeKey node) {
    return Replica.TICK.multipliedBy(peerOf(node).silentTicks);
  }

  /**
   * Whether this node may act behind that one's back. If not, it gives no further lease for a
   * while.
   */
  boolean tryIgnore(NodeKey node) {
    Peer peer = peerOf(node);
    if (isDead(node) || !isBefore(peer.grantedUntil)) {
      return true;
    }
    peer.withheldUntil = around.nanoTime() + leaseNanos;
    return false;
  }

  private Peer peerOf(NodeKey node) {
    return peers.computeIfAbsent(node, _ -> new Peer());
  }

  private boolean isBefore(@Nullable Long nanos) {
    return nanos != null && around.nanoTime() - nanos < 0;
  }

  private static boolean add(SequencedSet<NodeKey> set, NodeKey node) {
    if (set.size() >= REMEMBERED_DEAD) {
      set.removeFirst();
    }
    return set.add(node);
  }
}
