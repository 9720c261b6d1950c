package dev.remora.internal.broadcast;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Arranges copies behind a free place in a pipeline, so that none sends more than it receives. Each
 * method gives the members their lineages, and returns that of the place which is free afterwards.
 */
final class Layout {
  private Layout() {}

  /**
   * A chain closes over a failed member with no further load on any other. Its delay grows with its
   * length.
   */
  static Lineage chain(Lineage free, List<Member> members) {
    Lineage next = free;
    for (Member member : members) {
      member.lineage = next;
      next = next.below(member);
    }
    return next;
  }

  /**
   * Two binary trees carry half of the blocks each. A member has children in only one, and the
   * delay is logarithmic.
   */
  static Lineage trees(Lineage free, List<Member> members) {
    List<Member> first =
        IntStream.range(0, members.size())
            .filter(it -> it % 2 == 0)
            .mapToObj(members::get)
            .toList();
    List<Member> second =
        IntStream.range(0, members.size())
            .filter(it -> it % 2 == 1)
            .mapToObj(members::get)
            .toList();
    // Of an odd number, the last member has no child in its own tree, so it has both free places.
    List<Member> evenOrder = Stream.concat(first.stream(), second.stream()).toList();
    List<Member> oddOrder = Stream.concat(second.stream(), first.reversed().stream()).toList();
    List<List<Member>> even = heap(free.even(), evenOrder);
    List<List<Member>> odd = heap(free.odd(), oddOrder);
    Map<Member, List<Member>> oddOf = new HashMap<>();
    IntStream.range(0, members.size()).forEach(it -> oddOf.put(oddOrder.get(it), odd.get(it)));
    IntStream.range(0, members.size())
        .forEach(
            it ->
                evenOrder.get(it).lineage =
                    new Lineage(even.get(it), requireNonNull(oddOf.get(evenOrder.get(it)))));
    return new Lineage(even.getLast(), odd.getLast());
  }

  /** The ancestors of each place in a binary heap, and then those of the next free one. */
  private static List<List<Member>> heap(List<Member> aboveRoot, List<Member> order) {
    List<List<Member>> ancestors = new ArrayList<>(List.of(aboveRoot));
    for (int place = 1; place <= order.size(); place++) {
      int parent = (place - 1) / 2;
      ancestors.add(Lineage.below(order.get(parent), ancestors.get(parent)));
    }
    return ancestors;
  }
}
