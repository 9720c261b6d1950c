package dev.remora.internal.endpoint.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.endpoint.node.Placement.Change;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static final NodeKey A = new NodeKey("a", 1);
  private static final NodeKey B = new NodeKey("b", 2);
  private static final NodeKey C = new NodeKey("c", 3);

  private static Entry on(int copies, NodeKey... nodes) {
    return new Entry(
        "name", 1, 1, copies, Stream.of(nodes).map(it -> new Holder(it, 1)).toList(), 0);
  }

  @Test
  void onlyTheFirstHolderThatStaysMakesAMissingCopy() {
    List<NodeKey> all = List.of(A, B, C);

    assertThat(new Placement(A, false, all, Set.of()).changeFor(on(3, A, B)))
        .contains(new Change(1, List.of(C), List.of()));
    assertThat(new Placement(B, false, all, Set.of()).changeFor(on(3, A, B))).isEmpty();
  }

  @Test
  void aSilentHolderIsReplacedWhenOverdueAndDroppedOnlyAfterThat() {
    var overdue = new Placement(A, false, List.of(A, C), Set.of(B));

    assertThat(new Placement(A, false, List.of(A, C), Set.of()).changeFor(on(2, B, A))).isEmpty();
    assertThat(overdue.changeFor(on(2, B, A))).contains(new Change(1, List.of(C), List.of()));
    assertThat(overdue.changeFor(on(2, B, A, C))).contains(new Change(0, List.of(), List.of(B)));
    assertThat(overdue.changeFor(on(3, B, A, C))).isEmpty();
  }

  @Test
  void aValueForAllNodesGoesToANewOne() {
    assertThat(new Placement(A, false, List.of(A, B, C), Set.of()).changeFor(on(Entry.ALL, A, B)))
        .contains(new Change(1, List.of(C), List.of()));
  }

  @Test
  void aLeavingNodeDropsItsCopyOnlyForANodeThatAnswers() {
    assertThat(new Placement(A, true, List.of(C), Set.of()).changeFor(on(2, A, B)))
        .contains(new Change(1, List.of(C), List.of(A)));
    assertThat(new Placement(A, true, List.of(), Set.of()).changeFor(on(2, A, B))).isEmpty();
  }
}
