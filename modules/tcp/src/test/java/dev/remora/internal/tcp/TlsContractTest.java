package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.tcp.io.Tls;
import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestKeys;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TlsContractTest extends DeviceContract {
  @TempDir static Path folder;

  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(Loopback.sharedTls()), grants);
  }

  /**
   * The cipher makes these slow, and the plain contract has the same frames. They run on request.
   */
  @EnabledIfEnvironmentVariable(named = "REMORA_LARGE", matches = "1")
  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  @Override
  protected void movesMoreThanTwoGibibytes(Verb verb) {
    super.movesMoreThanTwoGibibytes(verb);
  }

  @Test
  void nodeWithOtherKeysOrNoneIsRefusedBothWays() throws Exception {
    assertRefused(Loopback.tls(TestKeys.create(folder), null), "with TLS failed");
    assertRefused(Loopback.tls(Loopback.sharedKeys(), "wrong host"), "with TLS failed");
    assertRefused(null, "one node uses TLS");
  }

  private void assertRefused(Tls other, String words) {
    try (TestNode stranger = Loopback.node(Loopback.settings(other))) {
      assertThatThrownBy(() -> new TestConnection(stranger.device(), far.device()))
          .hasMessageContaining(words);
      assertThatThrownBy(() -> new TestConnection(near.device(), stranger.device()))
          .hasMessageContaining(words);
    }
  }
}
