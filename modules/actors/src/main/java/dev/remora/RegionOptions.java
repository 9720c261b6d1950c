package dev.remora;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.value.Lifetime;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** Says when a region is released without being asked to be. An immutable value. */
public final class RegionOptions {
  private static final RegionOptions DEFAULTS = new RegionOptions(new Lifetime(null, null));

  final Lifetime lifetime;

  private RegionOptions(Lifetime lifetime) {
    this.lifetime = lifetime;
  }

  /** The region lives until it is released, or its node stops. */
  public static RegionOptions defaults() {
    return DEFAULTS;
  }

  /**
   * The region is released when {@code owner} stops. A supervised restart is no stop, and keeps it.
   */
  public RegionOptions withOwner(ActorRef<?> owner) {
    return new RegionOptions(new Lifetime(requireNonNull(owner, "owner"), lifetime.lease()));
  }

  /**
   * The region is released this long after it is ready. The duration must be positive. The release
   * waits for this node's own operations on the region, and on verbs peers can reach it until those
   * have ended.
   */
  public RegionOptions withLease(Duration lease) {
    return new RegionOptions(new Lifetime(lifetime.owner(), Lifetime.checked(lease)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RegionOptions that && lifetime.equals(that.lifetime);
  }

  @Override
  public int hashCode() {
    return lifetime.hashCode();
  }

  @Override
  public String toString() {
    return "RegionOptions(owner " + lifetime.owner() + ", lease " + lifetime.lease() + ")";
  }
}
