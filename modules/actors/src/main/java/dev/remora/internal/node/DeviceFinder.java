package dev.remora.internal.node;

import dev.remora.internal.runtime.Settings;
import dev.remora.internal.shm.ShmDevice;
import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.Device;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.verbs.VerbsDevice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Opens the devices that the settings allow. */
final class DeviceFinder {
  private static final Logger LOG = LoggerFactory.getLogger(DeviceFinder.class);

  private DeviceFinder() {}

  /** By transport, the fastest first. */
  static Map<String, Availability> open(NodeId self, Settings settings, Seams seams) {
    Map<String, Availability> found = new LinkedHashMap<>();
    List<String> report = new ArrayList<>();
    for (String transport : settings.transports()) {
      Availability availability = seams.device(transport, () -> open(transport, settings));
      found.put(transport, availability);
      report.add(
          switch (availability) {
            case Availability.Available(Device device) -> transport + ": " + device.description();
            case Availability.Missing(String reason) -> transport + " is unavailable: " + reason;
          });
    }
    boolean any = found.values().stream().anyMatch(Availability.Available.class::isInstance);
    LOG.atLevel(any ? Level.INFO : Level.ERROR)
        .log("Remora on {}. {}", self, String.join("; ", report));
    return found;
  }

  private static Availability open(String transport, Settings settings) {
    return switch (transport) {
      case "shm" -> ShmDevice.open();
      case "verbs" -> VerbsDevice.open(settings.verbs());
      default -> throw new IllegalArgumentException(transport);
    };
  }
}
