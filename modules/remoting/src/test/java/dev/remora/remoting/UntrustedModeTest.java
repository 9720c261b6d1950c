package dev.remora.remoting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A node in untrusted mode refuses on a lane what it refuses over Artery. */
class UntrustedModeTest extends OnTwoNodes {
  UntrustedModeTest() {
    super("shm");
  }

  @BeforeAll
  void start() {
    a = nodes.start(transport, "");
    b =
        nodes.start(
            transport,
            "pekko.remote.artery { untrusted-mode = on, trusted-selection-paths = [/system/trusted]"
                + " }");
  }

  @Test
  void aPoisonPillIsIgnored() {
    TestKit probe = b.probe();
    a.send(List.of(PoisonPill.getInstance(), "alive"), b.front("guarded", probe));
    probe.expectMsg("alive");
    assertThat(sentOverLane()).isEqualTo(2);
  }

  @Test
  void aSelectionReachesOnlyATrustedPath() {
    TestKit probe = b.probe();
    b.front("trusted", probe);
    ActorRef other = b.front("other", probe);
    a.select(b, "/system/other").tell("by its path", NOBODY);
    a.select(b, "/system/othe*").tell("by a wildcard", NOBODY);
    a.send(List.of("by its ref"), other);
    probe.expectMsg("by its ref");

    a.select(b, "/system/trusted").tell(PoisonPill.getInstance(), NOBODY);
    a.select(b, "/system/trusted").tell("trusted", NOBODY);
    probe.expectMsg("trusted");
    assertThat(sentOverLane()).isEqualTo(5);
  }
}
