package dev.remora.internal.tcp;

import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;

class TlsOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(Loopback.sharedTls()), grants);
  }
}
