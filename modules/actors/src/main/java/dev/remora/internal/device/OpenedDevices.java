package dev.remora.internal.device;

import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;

/**
 * The devices that a node has opened, before they have actors.
 *
 * @param main by transport, the fastest first
 * @param otherNics numbered from 1
 * @param nicNames the names of all open NICs
 * @param stripedNics the first of those, which serve all host memory; empty without striping
 * @param nicNumber finds a NIC by a selector, or throws
 * @param isFarFromGpu takes a NIC's number and a GPU's ordinal
 * @param host see {@link Device#host}
 */
public record OpenedDevices(
    Map<String, Availability> main,
    List<Device> otherNics,
    List<String> nicNames,
    List<String> stripedNics,
    ToIntFunction<String> nicNumber,
    BiPredicate<Integer, Integer> isFarFromGpu,
    long host) {
  /** Closes all devices. Their actors, links and channels must be gone. */
  public void close() {
    otherNics.forEach(Device::close);
    for (Availability each : main.values()) {
      if (each instanceof Availability.Available(Device device)) {
        device.close();
      }
    }
  }
}
