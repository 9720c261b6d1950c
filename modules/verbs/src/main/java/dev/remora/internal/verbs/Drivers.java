package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.raw.Libefa;

/** Opens a device with the queue pairs that the settings ask for. */
final class Drivers {
  private Drivers() {}

  /** Throws, with the reason and all freed, if the device cannot be used so. */
  static Device open(DeviceList.Entry device, VerbsSettings settings) {
    Nic nic = Nic.open(device, settings);
    try {
      return drive(nic);
    } catch (RuntimeException e) {
      nic.close();
      throw e;
    }
  }

  private static Device drive(Nic nic) {
    QpType type = nic.settings().qpType();
    String name = nic.context().name();
    // An EFA has no reliable connections, so machines without one never load its library.
    if (type != QpType.EFA && nic.limits().outstandingReads() > 0) {
      return new VerbsDevice(nic);
    }
    String noLibrary = Libefa.problem();
    EfaLimits efa = noLibrary == null ? EfaLimits.of(nic) : null;
    if (efa != null && (type == QpType.EFA || type == QpType.AUTO)) {
      return new EfaDevice(new VerbsDevice(nic), efa);
    }
    String why;
    if (efa != null) {
      why =
          name
              + " is an EFA device, which has no reliable connections; set remora.verbs.qp-type ="
              + " auto";
    } else if (type != QpType.EFA) {
      why = name + " has no reliable connections with RDMA read; use another device or transport";
    } else {
      why =
          noLibrary != null
              ? noLibrary
              : name + " is no EFA device; set remora.verbs.qp-type = auto";
    }
    throw new TransportException(Fault.UNSUPPORTED, why);
  }
}
