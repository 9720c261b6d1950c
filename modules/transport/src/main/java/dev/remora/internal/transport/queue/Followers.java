package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Orders the transfers that {@linkplain Transfer#follow follow} another. A follower is posted
 * behind a fence, or else after its leader has completed. It is skipped if its leader fails.
 *
 * @param postFenced posts a chunk that the link must not start before the earlier ones have ended
 */
record Followers(
    Cutter cutter,
    DeadGrants deadGrants,
    RoundRobin uncut,
    BiConsumer<Link, QueuedChunk> postFenced) {

  /**
   * Where the link can keep their order itself, followers need not wait for a round trip. A second
   * write or a second read must wait: under PCIe's relaxed ordering, only a completion keeps two
   * stores to one node's memory in order.
   */
  void postBehind(Transfer first, Link target, long nowNanos) {
    if (!cutter.abilities().fences()
        || !first.isCut()
        || first.chunksOpen != 1
        || !cutter.isOneChunk(first)) {
      return;
    }
    Set<Verb> posted = EnumSet.of(first.verb);
    for (Transfer next = first.follower;
        next != null && target.hasRoom() && next.tryUse(first.nics) && canFence(next, nowNanos);
        next = next.follower) {
      if (next.verb.isMove() && !posted.add(next.verb)) {
        return;
      }
      postFenced.accept(target, cutter.cut(next));
    }
  }

  /** Gives the leader's follower its turn, unless it has been posted behind a fence. */
  void onCompleted(Transfer leader) {
    Transfer follower = leader.follower;
    if (follower != null) {
      follower.waits = false;
      if (!follower.isCut()) {
        uncut.add(follower);
      }
    }
  }

  /** Gives the leader's fault to its follower, and returns that follower for the caller to end. */
  @Nullable Transfer onFailed(Transfer leader, Fault fault) {
    Transfer follower = leader.follower;
    if (follower != null) {
      follower.skipped = true;
      follower.recordFault(fault, leader.detail);
    }
    return follower;
  }

  private boolean canFence(Transfer follower, long nowNanos) {
    return follower.fault == null
        && !follower.isCut()
        && follower.deadlineNanos - nowNanos > 0
        && cutter.isOneChunk(follower)
        && cutter.abilities().reaches(follower.verb, follower.pieces, follower.keyedRemote)
        && !deadGrants.contains(follower.keyedRemote);
  }
}
