package dev.remora.internal.shm;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.GrantTable;

class ShmContractTest extends DeviceContract {
  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }
}
