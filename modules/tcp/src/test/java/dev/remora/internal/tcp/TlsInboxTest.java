package dev.remora.internal.tcp;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.GrantTable;

class TlsInboxTest extends StalledInboxContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(Loopback.sharedTls()), grants);
  }
}
