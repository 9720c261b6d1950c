package dev.remora.it;

import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaManager;
import dev.remora.Results;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.RemotingMessenger;
import dev.remora.it.Nodes.Member;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.Test;

/** A node's threads do not grow with its peers. */
class ThreadsTest {
  @Test
  void fullMeshOfThirtyTwoNeedsNoMoreThreadsANodeThanAPair() {
    double ofAPair = threadsANode(2);

    assertThat(ofAPair).isPositive();
    assertThat(threadsANode(32)).isLessThanOrEqualTo(ofAPair);
  }

  /** Half of the nodes have TCP alone, so both kinds of connection are made. */
  private static double threadsANode(int count) {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    // The managers' messages go straight to each other, to spare Pekko a thousand associations.
    Map<Address, ActorRef<RdmaManager.Command>> managers = new ConcurrentHashMap<>();
    try (Nodes nodes = new Nodes("auto")) {
      List<Member> members =
          IntStream.range(0, count)
              .mapToObj(
                  i ->
                      nodes.start(
                          i % 2 == 0 ? "" : "remora.transport = tcp",
                          new Faults() {
                            @Override
                            public Messenger messenger(Messenger real) {
                              var remoting = (RemotingMessenger) real;
                              return (to, message) ->
                                  managers
                                      .get(to.address())
                                      .tell(remoting.envelope(to, message, true));
                            }
                          }))
              .toList();
      members.forEach(member -> managers.put(member.address(), member.rdma().manager()));
      List<RdmaBuffer> buffers =
          members.stream().map(member -> get(member.rdma().allocate(8)).buffer()).toList();
      for (int from = 0; from < count; from++) {
        Rdma rdma = members.get(from).rdma();
        RdmaBuffer own = buffers.get(from);
        buffers.stream().map(target -> rdma.put(own, target)).toList().forEach(Results::get);
      }
      assertThat(get(members.getFirst().rdma().connections())).hasSize(2 * (count - 1));
      return (double) remoraThreadsApartFrom(before) / count;
    }
  }

  private static long remoraThreadsApartFrom(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(it -> !before.contains(it) && it.getName().contains("remora"))
        .count();
  }
}
