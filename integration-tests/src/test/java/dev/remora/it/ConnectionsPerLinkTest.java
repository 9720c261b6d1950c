package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.it.CabledPair.MIB;
import static dev.remora.it.CabledPair.await;
import static dev.remora.it.CabledPair.pathsUp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.RdmaConnection;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionsPerLinkTest {
  private static final String SETTING = "remora.tcp.connections-per-link";

  private final Nodes nodes = new Nodes("tcp");

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void threeTlsConnectionsToOnePortShareLargeTransfers(@TempDir Path folder) throws IOException {
    String tls = Nodes.tlsSettings(folder);
    Member a = nodes.start(tls + SETTING + " = 3");
    Member b = nodes.start(tls);
    RdmaRegion source = filled(a.rdma(), 8 * MIB, 1);
    RdmaRegion far = get(b.rdma().allocate(8 * MIB));
    RdmaRegion back = get(a.rdma().allocate(8 * MIB));

    // The first transfers may end before the further paths have connected.
    await()
        .until(
            () -> {
              far.segment().fill((byte) 0);
              back.segment().fill((byte) 0);
              get(a.rdma().put(source.buffer(), far.buffer()));
              Bytes.assertSame(far.segment(), source.segment());
              get(a.rdma().get(far.buffer(), back.buffer()));
              Bytes.assertSame(back.segment(), source.segment());
              return pathsUp(a).stream().filter(it -> it.bytes() > 0).count() == 3;
            });

    assertThat(pathsUp(a)).map(RdmaConnection::path).containsExactly(0, 1, 2);
    assertThat(pathsUp(a).stream().map(RdmaConnection::route).distinct()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "9", "many"})
  void badValueIsNamedWithWhatIsAllowed(String value) {
    assertThatThrownBy(() -> nodes.start(SETTING + " = " + value))
        .hasStackTraceContaining(SETTING)
        .hasStackTraceContaining("a whole number from 1 to 8");
  }
}
