package dev.remora.internal.endpoint.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.endpoint.replica.History.Operation;
import dev.remora.internal.endpoint.replica.SimulatedNodes.Node;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaTest {
  private static final String NAME = "name";

  private static Command put(long value) {
    return new Command.Put(new Entry(NAME, 1, value, 1, List.of(), 0));
  }

  private static long valueIn(Answer answer) {
    return answer.entries().isEmpty() ? History.NONE : answer.entries().getFirst().value();
  }

  /** Null if the node cannot know. */
  private static Long read(Node node) {
    Answer answer = node.call(new Command.Find(NAME));
    return answer == null ? null : valueIn(answer);
  }

  @Test
  void checkerRefusesAStaleReadAndAllowsALateOpenWrite() {
    var history = new History();
    history.add(new Operation(0, 1, null, 1L));
    history.add(new Operation(2, History.OPEN, null, 2L));
    history.add(new Operation(3, 4, 1L, null));
    history.add(new Operation(5, 6, 2L, null));
    assertThat(history.isLinearizable()).isTrue();

    history.add(new Operation(7, 8, 1L, null));
    assertThat(history.isLinearizable()).isFalse();
  }

  @Test
  void nodeThatWasCutOffNeverGivesTheOldValue() {
    var cluster = new SimulatedNodes(3, 1);
    Node a = cluster.nodes.get(0);
    Node b = cluster.nodes.get(1);
    Node c = cluster.nodes.get(2);
    c.call(put(1));
    cluster.cut(List.of(c), List.of(a, b));
    assertThat(b.call(put(2))).isNotNull();
    assertThat(read(c)).isNull();

    b.dead = true;
    cluster.cuts.clear();

    assertThat(read(c)).isEqualTo(2);
  }

  @Test
  void nodeThatWasCutOffWhileAllOthersDiedSaysSoUntilItIsRecovered() {
    var cluster = new SimulatedNodes(3, 1);
    Node c = cluster.nodes.get(2);
    c.call(put(1));
    cluster.cut(List.of(c), cluster.nodes.subList(0, 2));
    assertThat(cluster.nodes.getFirst().call(put(2))).isNotNull();
    cluster.nodes.subList(0, 2).forEach(it -> it.dead = true);
    cluster.cuts.clear();
    cluster.start();
    cluster.runFor(Duration.ofMinutes(1));
    assertThat(read(c)).isNull();
    assertThat(cluster.nodes.getLast().replica.newerReplica()).contains(c.key);

    assertThat(c.replica.recover()).hasSize(2);

    assertThat(read(cluster.nodes.getLast())).isOne();
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "2, 1", "3, 0", "3, 2", "5, 3"})
  void lastLivingNodeGoesOnWhenAllOthersDieAtOnce(int count, int survivor) {
    var cluster = new SimulatedNodes(count, count);
    Node last = cluster.nodes.get(survivor);
    cluster.nodes.get(1).call(put(7));

    cluster.nodes.forEach(it -> it.dead = !it.equals(last));

    assertThat(read(last)).isEqualTo(7);
    assertThat(last.call(put(8))).isNotNull();
  }

  @Test
  void equalHalvesBothRefuseAndAreOneAgainAfterwards() {
    var cluster = new SimulatedNodes(4, 1);
    cluster.nodes.getFirst().call(put(1));
    cluster.cut(cluster.nodes.subList(0, 2), cluster.nodes.subList(2, 4));
    cluster.runFor(Duration.ofMinutes(10));
    assertThat(cluster.nodes)
        .noneMatch(it -> it.replica.isServing())
        .allMatch(it -> read(it) == null);

    cluster.cuts.clear();

    assertThat(cluster.nodes).allMatch(it -> Long.valueOf(1).equals(read(it)));
  }

  @Test
  void brokenLinkCostsOnlyOneOfItsEndsItsSeat() {
    var cluster = new SimulatedNodes(3, 1);
    cluster.cut(cluster.nodes.subList(0, 1), cluster.nodes.subList(1, 2));
    cluster.runFor(Duration.ofSeconds(20));

    assertThat(cluster.nodes.getLast().call(put(1))).isNotNull();
    assertThat(cluster.nodes).filteredOn(it -> it.replica.isServing()).hasSize(2);
    cluster.cuts.clear();
    assertThat(cluster.runUntil(cluster::isOne)).isTrue();
  }

  @Test
  void frozenNodeKeepsItsValuesAndThoseOfADeadOneAreForgotten() {
    var cluster = new SimulatedNodes(4, 1);
    Node dying = cluster.nodes.get(1);
    Node frozen = cluster.nodes.get(2);
    for (Node holder : List.of(dying, frozen)) {
      holder.call(
          new Command.Put(
              new Entry(holder.key.address(), 1, 1, 1, List.of(new Holder(holder.key, 1)), 0)));
    }
    frozen.freeze();
    cluster.runFor(Duration.ofSeconds(8));
    dying.dead = true;
    cluster.runFor(Duration.ofSeconds(5));
    frozen.thaw();

    assertThat(cluster.runUntil(cluster::isOne)).isTrue();
    assertThat(frozen.call(new Command.Page("")).entries())
        .extracting(Entry::name)
        .containsExactly(frozen.key.address());
  }

  @Test
  void leaderThatIsCutOffExpelsNobody() {
    var cluster = new SimulatedNodes(4, 1);
    Node leader = cluster.nodes.getFirst();
    Node absent = cluster.nodes.getLast();
    cluster.cut(List.of(absent), cluster.nodes);
    cluster.runFor(Duration.ofSeconds(18));
    cluster.cut(List.of(leader), cluster.nodes);
    assertThat(leader.replica.leads()).isTrue();

    leader.replica.expel(absent.key);
    cluster.runFor(Duration.ofSeconds(5));
    cluster.cuts.removeIf(it -> !it.contains(leader.key));
    assertThat(absent.call(heldBy(absent)).outcome()).isEqualTo(Answer.Outcome.DONE);
    cluster.cuts.clear();

    assertThat(cluster.runUntil(cluster::isOne)).isTrue();
    cluster.runFor(Duration.ofSeconds(20));
    assertThat(cluster.nodes).noneMatch(it -> it.replica.isGone(absent.key));
    assertThat(read(leader)).isOne();
  }

  @Test
  void expelledNodeIsGoneForLaterNodesTooAndHoldsNothing() {
    var cluster = new SimulatedNodes(3, 1);
    Node leader = cluster.nodes.getFirst();
    Node absent = cluster.nodes.getLast();
    absent.freeze();
    cluster.runFor(Duration.ofSeconds(20));

    leader.replica.expel(absent.key);
    cluster.runFor(Duration.ofSeconds(1));
    Node later = cluster.start();

    assertThat(later.call(heldBy(absent)).outcome()).isEqualTo(Answer.Outcome.CANCELLED);
    assertThat(later.replica.isGone(absent.key)).isTrue();
    assertThat(read(leader)).isEqualTo(History.NONE);
  }

  private static Command heldBy(Node node) {
    return new Command.Put(new Entry(NAME, 1, 1, 1, List.of(new Holder(node.key, 1)), 0));
  }

  @Test
  void joinerGetsATableOfManyPartsAndLeadsWhenTheFounderHasLeft() {
    var cluster = new SimulatedNodes(1, 1);
    Node founder = cluster.nodes.getFirst();
    IntStream.range(0, 100)
        .forEach(
            it ->
                founder.call(
                    new Command.Put(new Entry(it + "x".repeat(4000), 1, it, 1, List.of(), 0))));
    Node joiner = cluster.start();
    cluster.runUntil(cluster::isOne);

    founder.replica.setMood(PeerMessage.Mood.DONE);
    assertThat(cluster.runUntil(() -> founder.replica.viewNodes().equals(List.of(joiner.key))))
        .isTrue();
    founder.freeze();

    assertThat(valueIn(joiner.call(new Command.Find(99 + "x".repeat(4000))))).isEqualTo(99);
  }

  @Property(seed = "1", tries = 100)
  void everyHistoryUnderKillsFreezesAndCutsIsLinearizable(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 5) int count) {
    var cluster = new SimulatedNodes(count, seed);
    Random random = cluster.random;
    var history = new History();
    Set<Runnable> unanswered = new HashSet<>();
    cluster.loss = random.nextInt(3) == 0 ? 0.05 : 0;
    boolean kills = random.nextBoolean();
    for (int step = 1; step <= 150 && !cluster.living().isEmpty(); step++) {
      Node node = cluster.living().get(random.nextInt(cluster.living().size()));
      Node other = cluster.nodes.get(random.nextInt(cluster.nodes.size()));
      switch (random.nextInt(60)) {
        case 0, 1 -> node.freeze();
        case 2, 3, 4 -> cluster.nodes.forEach(Node::thaw);
        case 5, 6 -> cluster.cut(List.of(node), cluster.nodes);
        case 7 ->
            cluster.cut(
                List.of(node, other),
                cluster.nodes.stream()
                    .filter(it -> !it.equals(node) && !it.equals(other))
                    .toList());
        case 8 -> cluster.cuts.add(List.of(node.key, other.key));
        case 9, 10, 11 -> cluster.cuts.clear();
        case 12, 13 -> node.dead = kills;
        case 14 -> cluster.start();
        default -> operate(cluster, node, step, history, unanswered);
      }
      cluster.runFor(
          Duration.ofMillis(random.nextBoolean() ? random.nextInt(3) : random.nextInt(2000)));
    }
    cluster.cuts.clear();
    cluster.loss = 0;
    cluster.nodes.forEach(Node::thaw);

    // Deaths can leave the others unable to know. Nothing else may.
    assertThat(cluster.runUntil(cluster::isOne) || kills).as("one cluster again").isTrue();
    cluster.living().forEach(it -> operate(cluster, it, 0, history, unanswered));
    cluster.runFor(Duration.ofSeconds(1));
    unanswered.forEach(Runnable::run);
    assertThat(history.isLinearizable()).as("%s", history).isTrue();
  }

  /** Step zero is a read. */
  private static void operate(
      SimulatedNodes cluster, Node node, long step, History history, Set<Runnable> unanswered) {
    int kind = step == 0 ? 0 : cluster.random.nextInt(10);
    Command command =
        kind < 5 ? new Command.Find(NAME) : kind < 9 ? put(step) : new Command.Remove(NAME);
    Long wrote = kind < 5 ? null : Long.valueOf(kind < 9 ? step : History.NONE);
    long start = cluster.now();
    Runnable leaveOpen =
        () ->
            Optional.ofNullable(wrote)
                .ifPresent(it -> history.add(new Operation(start, History.OPEN, null, it)));
    unanswered.add(leaveOpen);
    node.submit(
        command,
        answer -> {
          if (answer != null && answer.outcome() == Answer.Outcome.DONE) {
            unanswered.remove(leaveOpen);
            history.add(
                new Operation(
                    start,
                    cluster.now(),
                    command instanceof Command.Put ? null : valueIn(answer),
                    wrote));
          }
        });
  }
}
