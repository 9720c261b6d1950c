package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.RemotingMessenger;
import dev.remora.it.Nodes.Member;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes whose versions of the protocol differ. */
class ProtocolMismatchTest {
  private final Nodes nodes = new Nodes("tcp");
  private final Member own = nodes.start("remora.connect-timeout = 1h");

  @AfterEach
  void stop() {
    nodes.close();
  }

  /** Starts a node that tells {@code own} another range of versions than it has. */
  private Member startClaiming(int oldest, int newest) {
    return nodes.start(
        "",
        new Faults() {
          @Override
          public Messenger messenger(Messenger real) {
            return (to, message) -> {
              Envelope it = ((RemotingMessenger) real).envelope(to, message, true);
              own.rdma()
                  .manager()
                  .tell(new Envelope(oldest, newest, it.from(), it.to(), message, true, true));
            };
          }
        });
  }

  @Test
  void newerNodeThatStillSpeaksThisVersionIsServed() {
    RdmaRegion target = get(startClaiming(Protocol.NEWEST, Protocol.NEWEST + 1).rdma().allocate(8));
    RdmaRegion source = filled(own.rdma(), 8, 1);

    get(own.rdma().put(source.buffer(), target.buffer()));

    Bytes.assertSame(target.segment(), source.segment());
  }

  @Test
  void nodeWithoutACommonVersionIsRefusedAtOnceWithBothRanges() {
    Member other = startClaiming(98, 99);
    RdmaBuffer far = get(other.rdma().allocate(8)).buffer();
    RdmaBuffer near = get(own.rdma().allocate(8)).buffer();

    assertThat(refusal(own.rdma().put(near, far), Reason.UNSUPPORTED))
        .contains("versions 98 to 99", "run the same Remora");
    refusal(own.rdma().put(far, near), Reason.UNSUPPORTED);
    refusal(own.rdma().connect(other.address()), Reason.UNSUPPORTED);
  }
}
