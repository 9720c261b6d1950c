package dev.remora.internal.tcp;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;

class TlsInboxTest extends StalledInboxContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(Loopback.sharedTls()), grants);
  }
}
