package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Golden;
import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.efa.EfaEndpoint;
import dev.remora.internal.verbs.rc.Endpoint;
import dev.remora.internal.verbs.rc.LinkEndpoints;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GoldenHandshakesTest {
  private static final Golden GOLDEN = new Golden("verbs.txt");

  @ParameterizedTest
  @EnumSource
  void anEndpointIsReadAndWritten(Gid.Kind kind) {
    GOLDEN.assertHolds(kind.name(), endpoint(kind), Endpoint::fromBytes, Endpoint::toBytes);
  }

  @Test
  void theEndpointsOfASplitLinkAreReadAndWritten() {
    var both = new LinkEndpoints(endpoint(Gid.Kind.ROCE_V1), endpoint(Gid.Kind.ROCE_V2));

    GOLDEN.assertHolds("split", both, LinkEndpoints::fromBytes, LinkEndpoints::toBytes);
  }

  @Test
  void anOfferOfOneQueuePairIsRefusedWithBothVersions() {
    assertThatThrownBy(() -> LinkEndpoints.fromBytes(GOLDEN.bytes("ROCE_V2")))
        .hasMessageContainingAll("has version 1", "reads version 2", "the same Remora");
  }

  @Test
  void anInboxsAnswerIsReadAndWritten() {
    var answer = new InboxAnswer(endpoint(Gid.Kind.ROCE_V2), 5);

    GOLDEN.assertHolds("inbox-answer", answer, InboxAnswer::fromBytes, InboxAnswer::toBytes);
  }

  @Test
  void anEfaEndpointIsReadAndWritten() {
    var endpoint = new EfaEndpoint(new Gid(Gid.Kind.INFINIBAND, 1, 2), 3, 4, 5, 6, 7, 8);

    GOLDEN.assertHolds("efa", endpoint, EfaEndpoint::fromBytes, EfaEndpoint::toBytes);
  }

  @Test
  void anEfaDatagramIsRead() {
    MemorySegment datagram =
        Arena.ofAuto()
            .allocate(Envelope.HEADER_BYTES, Long.BYTES)
            .copyFrom(MemorySegment.ofArray(GOLDEN.bytes("efa-datagram")));

    assertThat(Envelope.read(datagram, 0))
        .isEqualTo(new Envelope(5000, OptionalInt.of(-2), 3, 1L << 50));
  }

  private static Endpoint endpoint(Gid.Kind kind) {
    return new Endpoint(
        new Gid(kind, 1, 2), 0xbfff, kind != Gid.Kind.INFINIBAND, 3, 4, 1024, 200, 1L << 31);
  }
}
