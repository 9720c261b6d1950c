package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaResult.Reason;
import dev.remora.it.Nodes.Member;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Handles whose node is not there, or has no way to be reached. */
class AbsentPeerTest {
  private final Nodes nodes = new Nodes("shm");

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void nodeThatNeverAskedForTheExtensionStillAnswers() {
    Member a = nodes.start();
    Member first = nodes.start();
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer old = get(first.rdma().allocate(8)).buffer();
    Nodes.stop(first);
    nodes.start("pekko.remote.artery.canonical.port = " + first.address().getPort().orElseThrow());

    assertThat(refusal(a.rdma().put(own, old), Reason.STALE_HANDLE)).contains("restarted");
    refusal(a.rdma().put(old, own), Reason.STALE_HANDLE);
  }

  @Test
  void silentNodeIsUnreachableUntilItAnswersAgain() {
    Member a = nodes.start("remora.connect-timeout = 3s, remora.handshake-retry = 100ms");
    Member b = nodes.start();
    RdmaBuffer own = filled(a.rdma(), 8, 1).buffer();
    RdmaBuffer far = get(b.rdma().allocate(8)).buffer();

    b.faults().holds = _ -> true;
    assertThat(refusal(a.rdma().put(own, far), Reason.UNREACHABLE))
        .contains(b.address().toString(), "remora.connect-timeout");

    b.faults().heal();
    get(a.rdma().put(own, far));
  }

  @Test
  void forcedTransportThatIsMissingSaysWhy() {
    Member node = nodes.start("remora.transport = verbs, remora.verbs.device = no_such_nic");
    assertThat(refusal(node.rdma().allocate(8), Reason.UNSUPPORTED))
        .contains("remora.transport", "verbs=");
  }
}
