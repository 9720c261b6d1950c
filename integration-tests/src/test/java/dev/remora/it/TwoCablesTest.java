package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaConnection;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.Programs;
import dev.remora.it.Nodes.Member;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two nodes with two Soft-RoCE devices each, and a cable between each pair. */
@Tag("verbs")
@Tag("long")
class TwoCablesTest {
  private static final int SIZE = 4 << 20;
  private static final List<String> SUBNETS = List.of("203.0.113", "198.51.100");

  private final Nodes nodes = new Nodes("auto");
  private boolean laid;
  private Member a;
  private RdmaRegion onA;
  private RdmaRegion onB;
  private long seed;

  /** All addresses are this machine's, so the kernel must be told to take them from a cable. */
  @BeforeEach
  void layCables() {
    Programs.requireGuest();
    laid = true;
    for (int cable = 0; cable < 2; cable++) {
      Programs.shell(
          """
          ip link add a%1$d mtu 9000 type veth peer name b%1$d mtu 9000
          ip address add %2$s.1/24 dev a%1$d
          ip address add %2$s.2/24 dev b%1$d
          for link in all a%1$d b%1$d; do
            echo 1 >/proc/sys/net/ipv4/conf/$link/accept_local
            echo 0 >/proc/sys/net/ipv4/conf/$link/rp_filter
          done
          for link in a%1$d b%1$d; do
            ip link set $link up
            rdma link add rxe_$link type rxe netdev $link
          done
          """
              .formatted(cable, SUBNETS.get(cable)));
    }
  }

  @AfterEach
  void removeCables() {
    nodes.close();
    if (laid) {
      Programs.shell(
          "for n in 0 1; do rdma link delete rxe_a$n; rdma link delete rxe_b$n; ip link delete a$n;"
              + " done");
    }
  }

  @Test
  void movesAreStripedFailOverFallBackToTcpAndReturn() {
    a = start("a");
    Member b = start("b");
    onA = get(a.rdma().allocate(SIZE));
    onB = get(b.rdma().allocate(SIZE));
    awaitPaths("from rxe_a0 to rxe_b0", "from rxe_a1 to rxe_b1");
    assertBothCablesCarry("a", true);
    assertBothCablesCarry("b", false);

    // The put finds out that the cable is dead, and its slices there move to the other.
    cut(0);
    move(true);
    assertThat(routes()).containsExactly("from rxe_a1 to rxe_b1");
    assertThat(move(false)).isEqualTo("verbs");

    cut(1);
    move(true);
    assertThat(move(false)).isEqualTo("tcp");

    Programs.shell("for link in a0 b0 a1 b1; do tc qdisc delete dev $link root; done");
    awaitPaths("from rxe_a0 to rxe_b0", "from rxe_a1 to rxe_b1");
    assertBothCablesCarry("a", true);
  }

  private Member start(String end) {
    return nodes.start(
        "remora.verbs { device = rxe_%1$s0, other-devices = [rxe_%1$s1] }, remora.paths { check-interval = 1s, longest-rest = 4s }"
            .formatted(end),
        Faults.without("shm"));
  }

  private static void cut(int cable) {
    Programs.shell(
        "for link in a%1$d b%1$d; do tc qdisc add dev $link root netem loss 100%%; done"
            .formatted(cable));
  }

  private void assertBothCablesCarry(String sender, boolean put) {
    long[] before = {sent(sender + 0), sent(sender + 1)};
    assertThat(move(put)).isEqualTo("verbs");
    assertThat(sent(sender + 0) - before[0]).isGreaterThan(SIZE / 16);
    assertThat(sent(sender + 1) - before[1]).isGreaterThan(SIZE / 16);
  }

  private static long sent(String link) {
    return Long.parseLong(
        Programs.shell("cat /sys/class/net/" + link + "/statistics/tx_bytes").strip());
  }

  private String move(boolean put) {
    Bytes.fill((put ? onA : onB).segment(), ++seed);
    RdmaOp op =
        put ? RdmaOp.put(onA.buffer(), onB.buffer()) : RdmaOp.get(onB.buffer(), onA.buffer());
    String transport = get(ThreeNodes.run(a, op)).transport();
    Bytes.assertSame(onA.segment(), onB.segment());
    return transport;
  }

  /** Keeps the peer at work, since the paths of an idle one are left alone. */
  private void awaitPaths(String... expected) {
    Awaitility.await()
        .pollInSameThread()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              get(ThreeNodes.run(a, RdmaOp.get(onB.buffer().slice(0, 0), onA.buffer())));
              assertThat(routes()).containsExactlyInAnyOrder(expected);
            });
  }

  private List<String> routes() {
    return CabledPair.pathsUp(a).stream()
        .filter(it -> it.transport().equals("verbs"))
        .map(RdmaConnection::route)
        .toList();
  }
}
