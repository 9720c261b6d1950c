package dev.remora.internal.verbs.efa;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Golden;
import dev.remora.internal.verbs.core.Gid;
import org.junit.jupiter.api.Test;

class EfaHandshakeTest {
  private static final Golden GOLDEN = new Golden("verbs.txt");

  @Test
  void anEndpointIsReadAndWritten() {
    var endpoint = new EfaEndpoint(new Gid(Gid.Kind.INFINIBAND, 1, 2), 3, 4, 5, 6, 7);

    GOLDEN.assertHolds("efa", endpoint, EfaEndpoint::fromBytes, EfaEndpoint::toBytes);
  }

  @Test
  void anOfferOfTheFirstReleaseIsRefusedWithBothVersions() {
    assertThatThrownBy(() -> EfaEndpoint.fromBytes(GOLDEN.bytes("0.1.0-efa")))
        .hasMessageContainingAll("has version 1", "reads version 2", "the same Remora");
  }
}
