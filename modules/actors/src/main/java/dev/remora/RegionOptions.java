package dev.remora;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.model.RegionSpec;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Says how a region is made, and when it is released without being asked to be. An immutable value.
 */
public final class RegionOptions {
  private static final RegionOptions DEFAULTS = new RegionOptions(null, null, null, false);

  final RegionSpec spec;

  private RegionOptions(
      @Nullable ActorRef<?> owner,
      @Nullable Duration lease,
      @Nullable String nic,
      boolean hugePages) {
    spec = new RegionSpec(owner, lease, nic, hugePages, "");
  }

  /** The region lives until it is released, or its node stops. */
  public static RegionOptions defaults() {
    return DEFAULTS;
  }

  /**
   * The region is released when {@code owner} stops. A supervised restart is no stop, and keeps it.
   */
  public RegionOptions withOwner(ActorRef<?> owner) {
    return new RegionOptions(
        requireNonNull(owner, "owner"), spec.lease(), spec.nic(), spec.hugePages());
  }

  /**
   * The region is released this long after it is ready. The duration must be positive. The release
   * waits for this node's own operations on the region, and on verbs peers can reach it until those
   * have ended.
   */
  public RegionOptions withLease(Duration lease) {
    return new RegionOptions(
        spec.owner(), RegionSpec.checkedLease(lease), spec.nic(), spec.hugePages());
  }

  /**
   * Allocates whole huge pages of the system's size (2 MiB on x86-64), which are faster to make,
   * map and pin. If the system has none, the region gets ordinary pages and the log says why.
   * Registered memory stays as it is.
   */
  public RegionOptions withHugePages() {
    return new RegionOptions(spec.owner(), spec.lease(), spec.nic(), true);
  }

  /**
   * The region's puts and gets go through one of the NICs that the node has opened: the one with
   * this name, or the nearest to {@code numa:N} or {@code gpu:N}. The region fails to be made if
   * none matches. A node without a NIC ignores it.
   */
  public RegionOptions withNic(String selector) {
    return new RegionOptions(
        spec.owner(), spec.lease(), requireNonNull(selector, "selector"), spec.hugePages());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RegionOptions that && spec.equals(that.spec);
  }

  @Override
  public int hashCode() {
    return spec.hashCode();
  }

  @Override
  public String toString() {
    return "RegionOptions(owner "
        + spec.owner()
        + ", lease "
        + spec.lease()
        + (spec.nic() == null ? "" : ", NIC " + spec.nic())
        + (spec.hugePages() ? ", huge pages)" : ")");
  }
}
