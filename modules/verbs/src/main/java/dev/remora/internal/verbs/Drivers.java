package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.discovery.Ports;
import dev.remora.internal.verbs.discovery.Sysfs;
import dev.remora.internal.verbs.efa.EfaLimits;
import dev.remora.internal.verbs.efa.SrdConnector;
import dev.remora.internal.verbs.mlx5.Mlx5Queues;
import dev.remora.internal.verbs.raw.Libefa;
import dev.remora.internal.verbs.rc.PollerQueues;
import dev.remora.internal.verbs.rc.RcConnector;

/** Opens a device with the queue pairs that the settings ask for. */
final class Drivers {
  private Drivers() {}

  /** Throws, with the reason and all freed, if the device cannot be used so. */
  static Device open(DeviceList.Entry device, VerbsSettings settings) {
    Nic nic = openNic(device, settings);
    try {
      return drive(nic, settings.qpType());
    } catch (RuntimeException e) {
      nic.close();
      throw e;
    }
  }

  static Nic openNic(DeviceList.Entry device, VerbsSettings settings) {
    refuseIwarp(Sysfs.HOST, device.name());
    if (settings.qpType() == QpType.MLX5DV) {
      Mlx5Queues.requireSupport(device);
    }
    return Nic.open(device, settings, context -> Ports.choose(context, settings));
  }

  static void refuseIwarp(Sysfs sysfs, String device) {
    if (sysfs.isIwarp(device)) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          device
              + " is an iWARP device, which connects only through rdma_cm; switch it to RoCE, or"
              + " use another transport");
    }
  }

  static Device drive(Nic nic, QpType type) {
    String name = nic.context().name();
    if (type == QpType.MLX5DV) {
      var connector = new RcConnector(nic, (_, undo) -> Mlx5Queues.create(nic, undo));
      return new VerbsDevice(nic, connector, ", mlx5dv");
    }
    // An EFA has no reliable connections, so machines without one never load its library.
    if (type != QpType.EFA && nic.limits().outstandingReads() > 0) {
      return new VerbsDevice(nic, new RcConnector(nic, new PollerQueues(nic)), "");
    }
    String noLibrary = Libefa.problem();
    EfaLimits efa = noLibrary == null ? EfaLimits.of(nic) : null;
    if (efa != null && (type == QpType.EFA || type == QpType.AUTO)) {
      return new VerbsDevice(nic, new SrdConnector(nic, efa), ", EFA SRD");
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
