package dev.remora.internal.verbs.rc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Golden;
import dev.remora.internal.verbs.core.Gid;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GoldenHandshakesTest {
  private static final Golden GOLDEN = new Golden("verbs.txt");

  @ParameterizedTest
  @EnumSource
  void anEndpointIsReadAndWritten(Gid.Kind kind) {
    GOLDEN.assertHolds(
        kind.name(),
        List.of(endpoint(kind)),
        bytes -> Endpoint.fromHandshake(bytes, 1),
        Endpoint::toHandshake);
  }

  @Test
  void theEndpointsOfALinkAreReadAndWritten() {
    var all =
        new LinkEndpoints(
            endpoint(Gid.Kind.ROCE_V1), endpoint(Gid.Kind.ROCE_V2), endpoint(Gid.Kind.INFINIBAND));

    GOLDEN.assertHolds("link", all, LinkEndpoints::fromBytes, LinkEndpoints::toBytes);
  }

  @Test
  void offersOfTheFirstReleaseAreRefusedWithBothVersions() {
    assertThatThrownBy(() -> LinkEndpoints.fromBytes(GOLDEN.bytes("0.1.0-link")))
        .hasMessageContainingAll("has version 2", "reads version 3", "the same Remora");
    assertThatThrownBy(() -> Endpoint.fromHandshake(GOLDEN.bytes("0.1.0-inbox"), 1))
        .hasMessageContainingAll("has version 1", "reads version 3", "the same Remora");
  }

  private static Endpoint endpoint(Gid.Kind kind) {
    return new Endpoint(
        new Gid(kind, 1, 2), 0xbfff, kind != Gid.Kind.INFINIBAND, 3, 4, 1024, 200, 1L << 31);
  }
}
