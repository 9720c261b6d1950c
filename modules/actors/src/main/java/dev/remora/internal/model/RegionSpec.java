package dev.remora.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * The options of a region that is to be made.
 *
 * @param nic selects one of the node's NICs
 * @param origin the call that asks for the region, for the message when memory runs out
 */
public record RegionSpec(Lifetime lifetime, @Nullable String nic, String origin) {
  public RegionSpec(Lifetime lifetime, @Nullable String nic) {
    this(lifetime, nic, "");
  }

  /** Names the call and the owner that the budget charges for the region. */
  public String holder() {
    var owner = lifetime.owner();
    return owner == null ? origin : origin + " for " + owner.path().toStringWithoutAddress();
  }
}
