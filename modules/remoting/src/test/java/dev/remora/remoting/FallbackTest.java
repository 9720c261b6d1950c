package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.pekko.actor.Dropped;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Pairs that can have no lane use Artery, and say so once. */
class FallbackTest {
  private static final List<Numbered> SMALL = Numbered.series(100, 100, 20_000);

  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final LogLines log = new LogLines();

  @Test
  void aPeerWithoutTheModuleIsReachedOverArteryAndOtherPeersOverLanes() {
    TestNode a = nodes.start("shm", "");
    TestNode old = nodes.start("shm", "remora.remoting.enabled = off");
    assertFallsBack(a, old, "does not run remora-remoting");
    old.deliver(SMALL, a);

    a.openLane(nodes.start("shm", ""));
    assertThat(a.peers("shm")).isOne();
    assertThat(a.peers(TestNode.ARTERY)).isOne();
  }

  @Test
  @Tag("slow")
  void aPairWithNoCommonTransportUsesArtery() {
    assertFallsBack(nodes.start("shm", ""), nodes.start("tcp", ""), "shm");
  }

  @Test
  @Tag("long")
  void aPairWhoseLanesKeepFailingUsesArteryUntilOneWorks() {
    TestNode a = nodes.start("shm", "");
    TestNode b = nodes.start("shm", "");
    a.channels().cutNew();
    assertFallsBack(a, b, "the test has cut it");

    a.channels().heal();
    eventually()
        .until(
            () -> {
              a.deliver(SMALL, b);
              return a.sent("shm") > 0;
            });
    a.openLane(b);
    assertThat(log.ways(a, b)).hasSize(2).last().asString().endsWith("over shm");
    assertThat(a.peers(TestNode.ARTERY)).isZero();
  }

  private void assertFallsBack(TestNode from, TestNode to, String why) {
    TestKit drops = from.events(Dropped.class);
    TestKit probe = to.probe();
    Numbered large = Numbered.of(0, Numbered.LARGE);
    from.send(List.of("before", large, "after"), probe.getRef());

    assertThat(probe.receiveN(2)).containsExactly("before", "after");
    assertThat(drops.expectMsgClass(Dropped.class).message()).isEqualTo(large);
    from.deliver(SMALL, to);
    assertThat(log.ways(from, to)).singleElement().asString().contains("over Artery", why);
    assertThat(from.sent(TestNode.ARTERY)).isEqualTo(3 + SMALL.size());
    assertThat(from.peers(TestNode.ARTERY)).isOne();
    assertThat(from.sent("shm") + from.sent("tcp")).isZero();
    assertThat(from.queued()).isZero();
  }
}
