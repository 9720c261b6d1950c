package dev.remora.internal.tcp;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.OperationsContract;

class TlsOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(Loopback.sharedTls()), grants);
  }
}
