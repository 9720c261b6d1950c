package dev.remora.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaResult;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class NonMembersTest extends TwoNodes {
  @Test
  void peerThatAnswersItsPingsIsKept() {
    sim.get(run(put(0)));
    sim.advance(Duration.ofMinutes(1));
    assertThat(a.messenger.sent(Wire.Ping.class)).hasSize(30);
    assertThat(a.shm.connections()).hasSize(1);
  }

  @Test
  void peerThatMissesFivePingsIsRetiredAndNoLongerPinged() {
    manualLink();
    var result = run(put(0));
    b.messenger.drops = _ -> true;
    sim.advanceMillis(11_999);
    assertThat(result).isNotDone();
    sim.advanceMillis(1);
    assertFailed(result, RdmaResult.Reason.UNREACHABLE, RdmaResult.Outcome.UNKNOWN);
    sim.advance(Duration.ofMinutes(1));
    assertThat(a.messenger.sent(Wire.Ping.class)).hasSize(5);
    assertThat(a.peerActors()).isEmpty();
  }
}
