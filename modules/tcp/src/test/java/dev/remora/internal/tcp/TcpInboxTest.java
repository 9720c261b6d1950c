package dev.remora.internal.tcp;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;

class TcpInboxTest extends StalledInboxContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(null), grants);
  }
}
