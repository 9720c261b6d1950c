package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.tcp.io.Tls;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.time.Duration;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.Test;

/** TLS 1.3 changes its keys in the middle of the traffic, as it does after 128 GiB. */
class KeyUpdateTest {
  /** Far more than the sockets' buffers hold. */
  private static final int SIZE = 32 << 20;

  private volatile SSLEngine client;

  @Test
  void trafficGoesOnWhenBothDirectionsAreFull() throws IOException {
    var settings =
        new TcpSettings(
            "127.0.0.1",
            0,
            "127.0.0.1",
            0,
            Duration.ofMinutes(1),
            4,
            4L * SIZE,
            Duration.ZERO,
            observedTls());
    try (TestNode near = Loopback.node(settings);
        TestNode far = Loopback.node(settings);
        var connection = new TestConnection(near.device(), far.device())) {
      Grant here = near.allocate(2 * SIZE);
      Grant there = far.allocate(2 * SIZE);
      Bytes.fill(there.memory().asSlice(0, SIZE), 1);
      Bytes.fill(here.memory().asSlice(SIZE), 2);
      RecordedTransfer get = connection.add(Verb.READ, here, 0, there.ref(), 0, SIZE);
      // All requests of the get go first, so the target writes while the put waits to be read.
      connection.queue().pump(System.nanoTime());
      RecordedTransfer put = connection.add(Verb.WRITE, here, SIZE, there.ref(), SIZE, SIZE);
      assertThat(client.getSession().getProtocol()).isEqualTo("TLSv1.3");

      while (!get.hasResult()) {
        client.beginHandshake();
        await()
            .pollInSameThread()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(1))
            .atMost(Duration.ofSeconds(20))
            .until(() -> connection.queue().pump(System.nanoTime()) > 0);
      }
      connection.finish();

      get.assertCompleted();
      put.assertCompleted();
      Bytes.assertSame(here.memory(), there.memory());
    }
  }

  private Tls observedTls() {
    Tls real = Loopback.sharedTls();
    return new Tls() {
      @Override
      public String ownName() {
        return real.ownName();
      }

      @Override
      public SSLEngine newEngine(boolean asClient, String host, int port) {
        SSLEngine engine = real.newEngine(asClient, host, port);
        if (asClient) {
          client = engine;
        }
        return engine;
      }

      @Override
      public void verify(boolean asClient, String host, SSLSession session) {}
    };
  }
}
