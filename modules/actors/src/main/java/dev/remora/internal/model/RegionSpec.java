package dev.remora.internal.model;

import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code RegionOptions}. The owner's termination or the lease's end releases the
 * region.
 *
 * @param nic selects one of the node's NICs
 * @param origin the call that asks for the region, for the message when memory runs out
 */
public record RegionSpec(
    @Nullable ActorRef<?> owner,
    @Nullable Duration lease,
    @Nullable String nic,
    boolean hugePages,
    String origin) {

  public static RegionSpec of(@Nullable ActorRef<?> owner, String origin) {
    return new RegionSpec(owner, null, null, false, origin);
  }

  public static Duration checkedLease(Duration lease) {
    if (!lease.isPositive()) {
      throw new IllegalArgumentException("a lease must be positive, but it is " + lease);
    }
    return lease;
  }

  /** Names the call and the owner that the budget charges for the region. */
  public String holder() {
    return owner == null ? origin : origin + " for " + owner.path().toStringWithoutAddress();
  }
}
