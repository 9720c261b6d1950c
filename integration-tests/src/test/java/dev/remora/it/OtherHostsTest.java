package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.it.CabledPair.MIB;
import static dev.remora.it.CabledPair.await;
import static dev.remora.it.CabledPair.otherHosts;
import static dev.remora.it.CabledPair.pathsUp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaConnection;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which paths {@code remora.tcp.other-hosts} gives two nodes, with no relay between them. */
@Tag("slow")
class OtherHostsTest {
  private final Nodes nodes = new Nodes("tcp");

  @AfterEach
  void stop() {
    nodes.close();
  }

  /** Puts and gets until so many paths have carried bytes, and returns their routes. */
  private static List<String> routesUsed(Member from, Member to, int paths) {
    RdmaRegion source = filled(from.rdma(), 8 * MIB, 1);
    RdmaRegion far = get(to.rdma().allocate(8 * MIB));
    RdmaRegion back = get(from.rdma().allocate(8 * MIB));
    await()
        .until(
            () -> {
              far.segment().fill((byte) 0);
              back.segment().fill((byte) 0);
              get(from.rdma().put(source.buffer(), far.buffer()));
              get(from.rdma().get(far.buffer(), back.buffer()));
              Bytes.assertSame(back.segment(), source.segment());
              return pathsUp(from).stream().filter(it -> it.bytes() > 0).count() == paths;
            });
    List.of(source, far, back).forEach(it -> get(it.release()));
    return pathsUp(from).stream()
        .map(RdmaConnection::route)
        .map(it -> it.replaceAll(":\\d+$", ""))
        .toList();
  }

  @Test
  void withoutTheSettingThereIsOneConnectionAndNoChannel() {
    Member a = nodes.start();
    Member b = nodes.start();
    assertThat(routesUsed(a, b, 1)).containsExactly("to 127.0.0.1");
    assertThat(b.faults().accepts).hasValue(1);
    assertThat(b.faults().channels).hasValue(0);
  }

  @Test
  void settingOnOneNodeGivesPathsBothWays() {
    Member a = nodes.start(otherHosts(2, 1));
    Member b = nodes.start();
    assertThat(routesUsed(a, b, 2)).containsExactly("to 127.0.0.1", "from 127.1.0.1 to 127.0.0.1");
    assertThat(routesUsed(b, a, 2)).containsExactly("to 127.0.0.1", "to 127.1.0.1");
  }

  @Test
  void everyPathHasTlsAndChecksTheCanonicalHost(@TempDir Path folder) throws IOException {
    String tls =
        Nodes.tlsSettings(folder)
            + "pekko.remote.artery.ssl.config-ssl-engine.hostname-verification = on\n";
    Member a = nodes.start(tls + otherHosts(2, 1));
    Member b = nodes.start(tls + otherHosts(2, 2));
    assertThat(routesUsed(a, b, 2)).containsExactly("to 127.0.0.1", "from 127.1.0.1 to 127.1.0.2");
  }

  @Test
  @SuppressWarnings("JdkObsolete") // Several threads append to the StringBuffer.
  void addressThatTheMachineLacksIsLoggedAndLeftOut() {
    // The address is reserved for documentation, and is only looked for among the interfaces.
    String setting = "remora.tcp.other-hosts = [\"192.0.2.77\", \"127.1.0.2\"]";
    var log = new StringBuffer();
    Logger logger = Logger.getLogger("dev.remora.internal.tcp.TcpDevice");
    logger.setFilter(line -> !log.append(line.getMessage()).isEmpty());
    Member b;
    try {
      b = nodes.start(setting);
    } finally {
      logger.setFilter(null);
    }
    assertThat(log).contains("Leaving out 192.0.2.77", "remora.tcp.other-hosts");
    assertThat(routesUsed(nodes.start(otherHosts(2, 1)), b, 2))
        .containsExactly("to 127.0.0.1", "from 127.1.0.1 to 127.1.0.2");
  }

  @Test
  void wildcardListenerServesTheOtherAddressesOnItsPort() throws IOException {
    String wildcard =
        "remora.tcp { host = \"0.0.0.0\", advertised-host = \"127.0.0.1\", port = %d }\n"
            .formatted(Relay.freePort());
    assertThat(
            routesUsed(nodes.start(otherHosts(2, 1)), nodes.start(wildcard + otherHosts(2, 2)), 2))
        .containsExactly("to 127.0.0.1", "from 127.1.0.1 to 127.1.0.2");
  }

  @Test
  void disconnectAndShutdownInMidTransferLeaveNothing() {
    Nodes.stop(nodes.start(otherHosts(3, 1)));
    Footprint withoutNodes = Footprint.now();
    Member a = nodes.start(otherHosts(3, 1));
    Member b = nodes.start(otherHosts(3, 2));
    routesUsed(a, b, 3);
    get(a.rdma().disconnect(b.address()));
    get(b.rdma().disconnect(a.address()));
    Footprint withoutPaths = Footprint.now();

    routesUsed(a, b, 3);
    RdmaRegion source = filled(a.rdma(), 64 * MIB, 1);
    RdmaRegion target = get(b.rdma().allocate(64 * MIB));
    a.faults().stalled = true;
    var put = a.rdma().put(source.buffer(), target.buffer());
    get(a.rdma().disconnect(b.address()));
    assertThat(put.toCompletableFuture()).failsWithin(PATIENCE);
    get(source.release());
    await().untilAsserted(() -> Footprint.now().assertNativeBackAt(withoutPaths));
    // Only the device is left.
    assertThat(a.faults().unclosed).hasValue(1);

    a.faults().resume();
    routesUsed(a, b, 3);
    var _ = a.rdma().put(filled(a.rdma(), 64 * MIB, 2).buffer(), target.buffer());
    Nodes.stop(b);
    Nodes.stop(a);
    assertThat(a.faults().unclosed).hasValue(0);
    await().untilAsserted(() -> Footprint.now().assertNativeBackAt(withoutNodes));
  }
}
