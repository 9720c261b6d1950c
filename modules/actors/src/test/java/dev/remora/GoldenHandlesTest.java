package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Home;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes of a buffer, be it a region's, a grant's or an offer's. */
class GoldenHandlesTest {
  private static final Golden GOLDEN = new Golden("handles.txt");
  private static final NodeId NODE = new NodeId(new Address("pekko", "shop", "[::1]", 65_000), -7);

  static Stream<Arguments> handles() {
    return Stream.of(
        Arguments.of("read-write", buffer(NODE, false, false, Home.HOST)),
        Arguments.of("read-only", buffer(NODE, true, false, Home.HOST)),
        Arguments.of("nic-atomics", buffer(NODE, false, true, Home.HOST)),
        Arguments.of("other-nic", buffer(NODE, false, false, new Home(Home.Kind.HOST, 200, -5))),
        Arguments.of(
            "striped",
            buffer(NODE, false, false, new Home(Home.Kind.HOST, 0, 0, Map.of(1, 7, 31, -6)))),
        Arguments.of("gpu", buffer(NODE, false, false, new Home(Home.Kind.GPU, 0, 0))),
        Arguments.of(
            "gpu-direct", buffer(NODE, false, false, new Home(Home.Kind.GPU_DIRECT, 0, 0))),
        Arguments.of(
            "no-remoting",
            buffer(new NodeId(new Address("pekko", "shop"), -7), false, false, Home.HOST)));
  }

  @ParameterizedTest
  @MethodSource("handles")
  void goldenBytesAreReadAndWritten(String name, RdmaBuffer buffer) {
    GOLDEN.assertHolds(name, buffer, RdmaBuffer::fromBytes, RdmaBuffer::toBytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"later-field", "later-flag"})
  void whatALaterVersionAddsIsIgnored(String name) {
    assertThat(RdmaBuffer.fromBytes(GOLDEN.bytes(name)))
        .isEqualTo(buffer(NODE, false, false, Home.HOST));
  }

  @Test
  void aNewerVersionIsRefused() {
    assertThatThrownBy(() -> RdmaBuffer.fromBytes(GOLDEN.bytes("version-2")))
        .hasMessageContainingAll("version 2", "upgrade");
  }

  private static RdmaBuffer buffer(NodeId owner, boolean readOnly, boolean nicAtomics, Home home) {
    var grant = new GrantRef(3, -2, 1L << 50, -9, 6L << 30, readOnly, nicAtomics, home);
    return new RdmaBuffer(new Handle(owner, grant, 16, 5L << 30));
  }
}
