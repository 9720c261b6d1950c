package dev.remora.internal.device;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.Device;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * A node's devices.
 *
 * @param transports those that the settings allow, the fastest first
 * @param open the devices that there are, by transport, in the same order
 * @param missing why there is no device, by transport
 */
public record Devices(
    List<String> transports, Map<String, DeviceRef> open, Map<String, String> missing) {

  /** Gives each device that there is an actor, as a child of {@code parent}. */
  public static Devices spawn(ActorContext<?> parent, Map<String, Availability> found) {
    Map<String, DeviceRef> open = new LinkedHashMap<>();
    Map<String, String> missing = new LinkedHashMap<>();
    found.forEach(
        (transport, availability) -> {
          switch (availability) {
            case Availability.Available(Device device) ->
                open.put(transport, new DeviceRef(parent, device));
            case Availability.Missing(String reason) -> missing.put(transport, reason);
          }
        });
    return new Devices(List.copyOf(found.keySet()), open, missing);
  }

  /** As if the settings allowed just one transport. */
  public Devices only(String transport) {
    return new Devices(List.of(transport), open, missing);
  }

  /** Why this node has no device for a transport. */
  public String whyNot(String transport) {
    return missing.getOrDefault(transport, "remora.transport does not allow it");
  }
}
