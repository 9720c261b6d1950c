package dev.remora.internal.tcp;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.GrantTable;

class TcpInboxTest extends StalledInboxContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(null), grants);
  }
}
