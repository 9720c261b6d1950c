package dev.remora.internal.memory;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * A region or an offer that has no owner, and so may have been leaked.
 *
 * @param identity stays the same from one listing to the next
 */
public record Unowned(Object identity, String description) {
  static List<Unowned> among(Collection<RegionState> regions) {
    return regions.stream().filter(it -> it.owner == null).flatMap(Unowned::of).toList();
  }

  private static Stream<Unowned> of(RegionState region) {
    if (region.pooled) {
      return region.grants.values().stream()
          .filter(grant -> grant.onReturn != null)
          .map(offer -> new Unowned(offer, "an offer of " + offer.size() + " bytes"));
    }
    String kind =
        !region.handedOverKeys.isEmpty()
            ? "a handed-over"
            : region.block == null ? "a registered" : "an allocated";
    return Stream.of(new Unowned(region, kind + " region of " + region.size + " bytes"));
  }
}
