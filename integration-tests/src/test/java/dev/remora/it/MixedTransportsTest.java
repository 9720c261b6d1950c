package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Outcome;
import dev.remora.Results;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes on different transports share one word, and one inbox. */
@Tag("slow")
class MixedTransportsTest {
  private static final int AT_ONCE = 10;

  @Test
  void withoutANic() {
    share(List.of("shm", "tcp"), 150);
  }

  @Test
  @Tag("verbs")
  @Tag("long")
  void withANic() {
    share(List.of("verbs", "shm", "tcp"), 6);
  }

  private static void share(List<String> transports, int rounds) {
    // For verbs, this skips the test if there is no device.
    try (Nodes nodes = new Nodes(transports.getFirst())) {
      Member owner = nodes.start("remora.transport = auto");
      List<Member> users = new ArrayList<>(List.of(owner));
      transports.forEach(transport -> users.add(nodes.start("remora.transport = " + transport)));

      addWhileConnectionsAreCut(users, get(owner.rdma().allocate(8)), rounds);
      addWhileConnectionsAreCut(
          users, get(owner.rdma().register(Arena.ofAuto().allocate(8, 8))), rounds / 3);
      sendToOneInbox(users, rounds * 3);
    }
  }

  /**
   * Each user adds to its own 16 bits of the word, so that its share can be told from the others'.
   */
  private static void addWhileConnectionsAreCut(List<Member> users, RdmaRegion word, int rounds) {
    List<CompletableFuture<List<RdmaResult>>> running = new ArrayList<>();
    for (int user = 0; user < users.size(); user++) {
      Member member = users.get(user);
      RdmaOp add = RdmaOp.fetchAdd(word.buffer(), 1L << (16 * user));
      running.add(
          CompletableFuture.supplyAsync(
              () -> add(member, users.getFirst(), add, rounds),
              task -> Thread.ofVirtual().start(task)));
    }
    List<List<RdmaResult>> results = running.stream().map(CompletableFuture::join).toList();
    users.stream().skip(1).forEach(user -> get(users.getFirst().rdma().disconnect(user.address())));

    long total = get(users.getFirst().rdma().run(RdmaOp.fetchAdd(word.buffer(), 0))).previous();
    assertThat(word.segment().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(total);
    Set<Long> seen = new HashSet<>();
    for (int user = 0; user < users.size(); user++) {
      long completed = 0;
      long unknown = 0;
      for (RdmaResult result : results.get(user)) {
        switch (result) {
          case RdmaResult.Completed it -> {
            completed++;
            assertThat(seen.add(it.previous())).as("no two adds see one value").isTrue();
          }
          case RdmaResult.Failed it -> unknown += it.outcome() == Outcome.UNKNOWN ? 1 : 0;
        }
      }
      assertThat(completed).isGreaterThanOrEqualTo(AT_ONCE);
      assertThat((total >>> (16 * user)) & 0xffff).isBetween(completed, completed + unknown);
    }
  }

  private static List<RdmaResult> add(Member member, Member owner, RdmaOp add, int rounds) {
    List<RdmaResult> results = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      var adds = Stream.generate(() -> ThreeNodes.run(member, add)).limit(AT_ONCE).toList();
      if (round % 5 == 1 && !member.equals(owner)) {
        get(
            round % 2 == 0
                ? owner.rdma().disconnect(member.address())
                : member.rdma().disconnect(owner.address()));
      }
      adds.forEach(stage -> results.add(Results.resultOf(stage)));
    }
    return results;
  }

  private static void sendToOneInbox(List<Member> users, int count) {
    TestProbe<RdmaArrival> receiver = users.getFirst().kit().createTestProbe();
    RdmaInbox inbox =
        get(
            users
                .getFirst()
                .rdma()
                .openInbox(InboxOptions.defaults().withSlots(3), receiver.ref()));
    var sends =
        IntStream.range(0, count)
            .boxed()
            .flatMap(i -> users.stream().map(user -> ThreeNodes.run(user, RdmaOp.signal(inbox, i))))
            .toList();

    Map<Address, Integer> expected = new HashMap<>();
    for (int left = sends.size(); left > 0; left--) {
      RdmaArrival arrival = receiver.receiveMessage(PATIENCE);
      assertThat(arrival.immediate()).hasValue(expected.merge(arrival.from(), 1, Integer::sum) - 1);
      arrival.release();
    }
    assertThat(sends.stream().map(send -> get(send).transport()).distinct()).hasSameSizeAs(users);
  }
}
