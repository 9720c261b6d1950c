package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The nodes as one of them sees them, and what that one must do so that a value has its copies.
 *
 * @param staying those that answer and take copies
 * @param overdue those that have been silent for so long that their copies are made again
 */
record Placement(NodeKey self, boolean leaving, List<NodeKey> staying, Set<NodeKey> overdue) {
  /** Make so many copies on the candidates, and drop those of these nodes. */
  record Change(int copies, List<NodeKey> candidates, List<NodeKey> drop) {}

  /**
   * Of a value's holders that stay, the first looks after it. One that leaves hands over its own
   * copy.
   */
  Optional<Change> changeFor(Entry entry) {
    List<NodeKey> holders = entry.nodes();
    List<NodeKey> kept = holders.stream().filter(staying::contains).toList();
    List<NodeKey> candidates = staying.stream().filter(it -> !holders.contains(it)).toList();
    int wanted = entry.copies() == Entry.ALL ? Math.max(2, staying.size()) : entry.copies();
    if (leaving) {
      return holders.contains(self) && !staying.isEmpty()
          ? Optional.of(
              new Change(
                  Math.clamp(wanted - (long) kept.size(), 0, candidates.size()),
                  candidates,
                  List.of(self)))
          : Optional.empty();
    }
    if (kept.indexOf(self) != 0) {
      return Optional.empty();
    }
    List<NodeKey> late = holders.stream().filter(overdue::contains).toList();
    int counted = entry.copies() == Entry.ALL ? kept.size() : holders.size() - late.size();
    int missing = Math.clamp(wanted - (long) counted, 0, candidates.size());
    // A silent node keeps its copy until the value has enough without it.
    List<NodeKey> drop =
        kept.size() < wanted
            ? List.of()
            : Stream.concat(late.stream(), kept.stream().skip(wanted)).toList();
    return missing == 0 && drop.isEmpty()
        ? Optional.empty()
        : Optional.of(new Change(missing, candidates, drop));
  }
}
