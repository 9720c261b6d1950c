package dev.remora.internal.broadcast;

import java.util.List;
import java.util.stream.Stream;

/**
 * The nearest copies that a place in a pipeline gets its even blocks and its odd ones through, the
 * parent first.
 */
record Lineage(List<Member> even, List<Member> odd) {
  private static final int LONGEST = 5;

  static Lineage of(List<Member> sources) {
    List<Member> nearest = sources.stream().limit(LONGEST).toList();
    return new Lineage(nearest, nearest);
  }

  static List<Member> below(Member parent, List<Member> above) {
    return Stream.concat(Stream.of(parent), above.stream()).limit(LONGEST).toList();
  }

  /** The lineage of the place behind a member that has this one. */
  Lineage below(Member parent) {
    return new Lineage(below(parent, even), below(parent, odd));
  }

  Lineage withoutThoseThatLeft() {
    return new Lineage(
        even.stream().filter(it -> !it.left).toList(),
        odd.stream().filter(it -> !it.left).toList());
  }

  Stream<Member> parents() {
    return Stream.concat(even.stream().limit(1), odd.stream().limit(1));
  }
}
