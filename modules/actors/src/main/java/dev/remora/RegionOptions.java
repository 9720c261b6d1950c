package dev.remora;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.model.Lifetime;
import dev.remora.internal.model.RegionSpec;
import java.time.Duration;
import java.util.Objects;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Says how a region is made, and when it is released without being asked to be. An immutable value.
 */
public final class RegionOptions {
  private static final RegionOptions DEFAULTS =
      new RegionOptions(new RegionSpec(new Lifetime(null, null), null), false);

  final RegionSpec spec;
  final boolean hugePages;

  private RegionOptions(RegionSpec spec, boolean hugePages) {
    this.spec = spec;
    this.hugePages = hugePages;
  }

  /** The region lives until it is released, or its node stops. */
  public static RegionOptions defaults() {
    return DEFAULTS;
  }

  /**
   * The region is released when {@code owner} stops. A supervised restart is no stop, and keeps it.
   */
  public RegionOptions withOwner(ActorRef<?> owner) {
    return with(new Lifetime(requireNonNull(owner, "owner"), spec.lifetime().lease()));
  }

  /**
   * The region is released this long after it is ready. The duration must be positive. The release
   * waits for this node's own operations on the region, and on verbs peers can reach it until those
   * have ended.
   */
  public RegionOptions withLease(Duration lease) {
    return with(new Lifetime(spec.lifetime().owner(), Lifetime.checked(lease)));
  }

  /**
   * Allocates whole huge pages of the system's size (2 MiB on x86-64), which are faster to make,
   * map and pin. If the system has none, the region gets ordinary pages and the log says why.
   * Registered memory stays as it is.
   */
  public RegionOptions withHugePages() {
    return new RegionOptions(spec, true);
  }

  /**
   * The region's puts and gets go through one of the NICs that the node has opened: the one with
   * this name, or the nearest to {@code numa:N} or {@code gpu:N}. The region fails to be made if
   * none matches. A node without a NIC ignores it.
   */
  public RegionOptions withNic(String selector) {
    return new RegionOptions(
        new RegionSpec(spec.lifetime(), requireNonNull(selector, "selector")), hugePages);
  }

  private RegionOptions with(Lifetime lifetime) {
    return new RegionOptions(new RegionSpec(lifetime, spec.nic()), hugePages);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RegionOptions that
        && spec.equals(that.spec)
        && hugePages == that.hugePages;
  }

  @Override
  public int hashCode() {
    return Objects.hash(spec, hugePages);
  }

  @Override
  public String toString() {
    return "RegionOptions(owner "
        + spec.lifetime().owner()
        + ", lease "
        + spec.lifetime().lease()
        + (spec.nic() == null ? "" : ", NIC " + spec.nic())
        + (hugePages ? ", huge pages)" : ")");
  }
}
