package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.verbs.core.Context;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.Port;
import dev.remora.internal.verbs.discovery.Ports;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * The device, port and GID that a node would choose, so that tools such as perftest can use the
 * same.
 *
 * @param gidIndex empty where the port is addressed by its LID
 */
public record NicChoice(String device, int port, Optional<Integer> gidIndex) {

  /** Opens the main NIC for a moment. Throws why there is none. */
  public static NicChoice of(VerbsSettings settings, IntFunction<String> gpuBusId) {
    Nics nics = Nics.open(settings, List.of(), gpuBusId);
    if (nics.main() instanceof Availability.Missing(String reason)) {
      throw new TransportException(Fault.UNREACHABLE, reason);
    }
    nics.closeAll();
    String name = nics.names().getFirst();
    try (var devices = new DeviceList();
        var context = new Context(devices.named(name))) {
      Port.Address address = Ports.choose(context, settings).address();
      boolean routed = address.isRouted(settings);
      return new NicChoice(
          name, address.port(), routed ? Optional.of(address.slot().index()) : Optional.empty());
    }
  }
}
