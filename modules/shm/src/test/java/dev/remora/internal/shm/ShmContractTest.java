package dev.remora.internal.shm;

import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;

class ShmContractTest extends DeviceContract {
  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }
}
